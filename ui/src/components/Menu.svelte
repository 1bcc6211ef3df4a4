<script lang="ts" module>
  export interface MenuItem {
    label: string;
    run: () => unknown;
    danger?: boolean;
    disabled?: boolean;
  }
</script>

<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';

  interface Props {
    label: string;
    items: MenuItem[];
    /** The button's content, in place of three dots. */
    children?: Snippet;
  }

  const GAP = 4;

  let { label, items, children }: Props = $props();
  let root: HTMLElement | undefined = $state();
  let open = $state(false);

  const trigger = (): HTMLElement | null | undefined => root?.querySelector('[aria-haspopup]');
  const choices = (): HTMLElement[] => [
    ...(root?.querySelectorAll<HTMLElement>('[role=menuitem]:enabled') ?? []),
  ];

  /** Fixed to the window, so that no scrolling parent clips it. */
  function place(menu: HTMLElement): void {
    const button = trigger()?.getBoundingClientRect();
    if (!button) return;
    const fits = button.bottom + GAP + menu.offsetHeight < innerHeight;
    const top = fits ? button.bottom + GAP : button.top - GAP - menu.offsetHeight;
    menu.style.top = `${Math.max(GAP, top)}px`;
    menu.style.left = `${Math.max(GAP, button.right - menu.offsetWidth)}px`;
    choices()[0]?.focus({ preventScroll: true });
  }

  function close(): void {
    open = false;
    trigger()?.focus();
  }

  function navigate(event: KeyboardEvent): void {
    if (event.key === 'Tab') return close();
    const all = choices();
    const at = all.indexOf(event.target as HTMLElement);
    const target = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (event.key === 'Escape') close();
    else if (target !== undefined) all.at(target % all.length)?.focus();
    else return;
    event.preventDefault();
  }

  function dismiss({ target }: Event): void {
    if (open && !(target instanceof Node && root?.contains(target))) open = false;
  }
</script>

<svelte:window onpointerdown={dismiss} onwheel={dismiss} onresize={dismiss} />

<span bind:this={root}>
  <Button
    variant={children ? 'secondary' : 'ghost'}
    aria-label={label}
    aria-haspopup="menu"
    aria-expanded={open}
    onclick={() => (open = !open)}
  >
    {#if children}{@render children()}{:else}<Ellipsis size={16} aria-hidden="true" />{/if}
  </Button>
  {#if open}
    <div role="menu" aria-label={label} tabindex="-1" onkeydown={navigate} {@attach place}>
      {#each items as item, index (index)}
        <button
          type="button"
          role="menuitem"
          class={{ danger: item.danger }}
          disabled={item.disabled}
          onclick={() => {
            const { run } = item;
            close();
            void run();
          }}
        >
          {item.label}
        </button>
      {/each}
    </div>
  {/if}
</span>

<style>
  span {
    display: inline-flex;
  }
  div {
    position: fixed;
    z-index: 10;
    display: grid;
    min-width: 10rem;
    max-width: calc(100vw - 0.5rem);
    max-height: calc(100vh - 0.5rem);
    overflow: auto;
    padding: var(--space-1);
    border: 1px solid var(--border-strong);
    border-radius: var(--radius);
    background: var(--surface-raised);
    box-shadow: var(--shadow-large);
  }
  button {
    height: var(--control);
    padding: 0 0.625rem;
    border: 0;
    border-radius: var(--radius-sm);
    background: none;
    text-align: start;
    white-space: nowrap;
    cursor: pointer;
  }
  button:enabled:hover,
  button:focus-visible {
    background: var(--hover);
  }
  button:disabled {
    opacity: 0.5;
    cursor: default;
  }
  .danger {
    color: var(--danger);
  }
</style>
