<!-- A named share, as a bar and a figure. Several in a column line up. -->
<script lang="ts">
  import Bar from '../../components/Bar.svelte';
  import { formatShare } from '../../lib/format';

  interface Props {
    name: string;
    share: number;
    note?: string;
    muted?: boolean;
  }

  let { name, share, note, muted = false }: Props = $props();
</script>

<div class="share" role="group" aria-label={name}>
  <span class="name" dir="auto">{name}</span>
  <Bar value={share} {muted} />
  <strong class="figures">{formatShare(share)}</strong>
  <span class="note muted figures">{note}</span>
</div>

<style>
  .share {
    display: grid;
    grid-template-columns: minmax(0, 5fr) minmax(0, 6fr) 2.5rem minmax(0, 4fr);
    align-items: center;
    gap: var(--space-3);
  }
  @container (max-width: 30rem) {
    .share {
      grid-template-columns: minmax(0, 1fr) 2.5rem;
      row-gap: 0;
    }
    .name,
    .note {
      grid-column: 1 / -1;
    }
  }
  .name {
    overflow-wrap: anywhere;
  }
  strong {
    font-weight: 600;
    text-align: end;
  }
  .note {
    font-size: var(--text-xs);
  }
</style>
