<!-- A row of a Section that opens something, with a menu of what else can be done. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Menu, { type MenuItem } from './Menu.svelte';

  interface Props {
    title: string;
    href: string;
    text?: string | null;
    menu: MenuItem[];
    /** Between the words and the menu. */
    children: Snippet;
  }

  let { title, href, text, menu, children }: Props = $props();
</script>

<div class="row" role="group" aria-label={title}>
  <div class="words">
    <a class="truncate" dir="auto" {href}>{title}</a>
    {#if text}<p class="muted truncate" dir="auto">{text}</p>{/if}
  </div>
  {@render children()}
  <span class="menu"><Menu label="More for {title}" items={menu} /></span>
</div>

<style>
  .row {
    position: relative;
    display: flex;
    align-items: center;
    gap: var(--space-3);
  }
  .row:hover {
    background: var(--hover);
  }
  .words {
    display: grid;
    flex: 1;
    grid-template-columns: minmax(0, auto);
    justify-items: start;
    min-width: 0;
  }
  .words > * {
    max-width: 100%;
  }
  a {
    color: inherit;
    font-weight: 600;
    text-decoration: none;
  }
  /* The whole row is the link. */
  a::after {
    content: '';
    position: absolute;
    inset: 0;
  }
  p {
    font-size: var(--text-xs);
  }
  .menu {
    position: relative;
    display: flex;
  }
  @container (max-width: 28rem) {
    .row {
      flex-wrap: wrap;
      row-gap: 0;
    }
    .words {
      flex-basis: 100%;
    }
    .menu {
      margin-inline-start: auto;
    }
  }
</style>
