<!-- A row of a Section: a name, some words, and what can be done. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    text?: string;
    badges?: Snippet;
    /** The controls. */
    children?: Snippet;
    /** Across the whole row, under the rest. */
    below?: Snippet;
  }

  let { title, text, badges, children, below }: Props = $props();
</script>

<div class="row" role="group" aria-label={title}>
  <div class="line">
    <div class="words">
      <div class="title">
        <h3 dir="auto">{title}</h3>
        {@render badges?.()}
      </div>
      {#if text}<p class="muted"><bdi>{text}</bdi></p>{/if}
    </div>
    {#if children}<div class="controls">{@render children()}</div>{/if}
  </div>
  {@render below?.()}
</div>

<style>
  .row {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
  }
  .line,
  .title,
  .controls {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: var(--space-2);
  }
  .line {
    column-gap: var(--space-5);
  }
  .controls {
    max-width: 100%;
  }
  .words {
    flex: 1 1 13rem;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  .title {
    row-gap: 0;
  }
  h3 {
    font-weight: 500;
  }
  p {
    font-size: var(--text-xs);
  }
</style>
