<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import type { Snippet } from 'svelte';

  interface Props {
    tone?: 'warning' | 'danger';
    title: string;
    children?: Snippet;
    action?: Snippet;
  }

  let { tone = 'danger', title, children, action }: Props = $props();
</script>

<div class={['notice', tone]} role={tone === 'danger' ? 'alert' : 'status'}>
  <span class="icon"><CircleAlert size={15} aria-hidden="true" /></span>
  <div class="text">
    <strong>{title}</strong>
    {@render children?.()}
    {#if action}<div class="action">{@render action()}</div>{/if}
  </div>
</div>

<style>
  .notice {
    display: flex;
    align-items: flex-start;
    gap: var(--space-2);
    padding: 0.625rem var(--space-3);
    border-radius: var(--radius);
    text-align: start;
  }
  .warning {
    --tone: var(--warning);
    background: var(--warning-soft);
  }
  .danger {
    --tone: var(--danger);
    background: var(--danger-soft);
  }
  .icon {
    display: flex;
    padding-top: 0.14rem;
    color: var(--tone);
  }
  .text {
    display: grid;
    flex: 1;
    gap: 0.125rem;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  .action {
    display: flex;
    flex-wrap: wrap;
    gap: var(--space-2);
    margin-block: var(--space-1) 0.125rem;
  }
  strong {
    color: var(--tone);
    font-weight: 600;
  }
</style>
