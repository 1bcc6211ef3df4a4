<!-- Shows what is left of a text once its HTML and quoted replies are skipped. -->
<script lang="ts">
  import Button from '../../components/Button.svelte';
  import MarkedText from './MarkedText.svelte';

  let { text }: { text: string } = $props();
  let shown = $state(false);
</script>

<div>
  <p class="muted">Any HTML and quoted replies were skipped.</p>
  <Button variant="ghost" onclick={() => (shown = true)}>Show what is left</Button>
</div>

{#if shown}
  <MarkedText
    title="What the model was given"
    parts={[{ text, readFor: 'all' }]}
    onclose={() => (shown = false)}
  />
{/if}

<style>
  div {
    display: flex;
    align-items: center;
    justify-content: space-between;
    padding-inline-start: 2px;
    font-size: var(--text-xs);
  }
</style>
