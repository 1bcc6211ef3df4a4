<!-- The part of a long text that decided one answer. -->
<script lang="ts">
  import type { Answer } from '../../api/types';
  import Button from '../../components/Button.svelte';
  import MarkedText from './MarkedText.svelte';
  import { around } from './unread';

  interface Props {
    text: string;
    passage: { start: number; end: number; text: string };
    answer: Answer;
  }

  let { text, passage, answer }: Props = $props();
  let shown = $state(false);
  /** A no comes from the whole text, and its passage is only the one that came nearest to a yes. */
  const isNo = $derived(
    answer.type === 'noul' ? answer.noul < 0.5 : answer.type === 'multi' && !answer.choices.length,
  );
</script>

<div class="passage">
  <!-- Whole, since the telling sentence may be its last. -->
  <p class="muted">
    {#if isNo}
      No passage was enough for a yes.
    {:else}
      Decided by <q dir="auto">{passage.text.trim()}</q>
    {/if}
  </p>
  <Button variant="ghost" onclick={() => (shown = true)}>
    {isNo ? 'Show the nearest' : 'Show passage'}
  </Button>
</div>

{#if shown}
  <MarkedText
    title={isNo ? 'The passage that came nearest to a yes' : 'The passage that decided'}
    parts={around(text, passage)}
    onclose={() => (shown = false)}
  />
{/if}

<style>
  .passage {
    display: flex;
    flex-wrap: wrap;
    align-content: start;
    align-items: center;
    justify-content: space-between;
    padding: var(--space-1) 0 0 var(--space-3);
    font-size: var(--text-xs);
    overflow-wrap: anywhere;
  }
  .passage > :global(button) {
    margin-inline-start: auto;
  }
</style>
