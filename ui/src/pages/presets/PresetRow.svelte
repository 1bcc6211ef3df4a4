<script lang="ts">
  import Badge from '../../components/Badge.svelte';
  import LinkRow from '../../components/LinkRow.svelte';
  import type { MenuItem } from '../../components/Menu.svelte';
  import { linkTo } from '..';

  interface Props {
    slot: string;
    title: string;
    /** What programs call it. A draft has none yet. */
    name?: string;
    description?: string | null;
    questions: number;
    badge?: string;
    menu: MenuItem[];
  }

  let { preset }: { preset: Props } = $props();
  const { slot, title, name, description, questions, badge, menu } = $derived(preset);
</script>

<LinkRow {title} href={linkTo('presets', slot)} text={description} {menu}>
  {#if badge}<Badge tone="warning">{badge}</Badge>{/if}
  {#if name}<code class="muted truncate" title="API name">{name}</code>{/if}
  <span class="muted figures">{questions} {questions === 1 ? 'question' : 'questions'}</span>
</LinkRow>

<style>
  code {
    max-width: 9rem;
  }
  span {
    font-size: var(--text-xs);
    white-space: nowrap;
  }
</style>
