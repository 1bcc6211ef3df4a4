<!-- One row, and a button for each answer. -->
<script lang="ts">
  import Square from '@lucide/svelte/icons/square';
  import SquareCheck from '@lucide/svelte/icons/square-check';
  import type { Sheet, SheetQuestion } from '../../api/sheets';
  import Badge from '../../components/Badge.svelte';
  import { formatChance, formatCount } from '../../lib/format';
  import RowPicture from '../sheets/RowPicture.svelte';
  import { optionLabel } from '../sheets/words';
  import type { ReviewRow } from './api';
  import Key from './Key.svelte';
  import { onSingleClick, optionKeys } from './keys';

  interface Props {
    sheet: Sheet;
    question: SheetQuestion;
    row: ReviewRow;
    /** Gavel's answer, or the options of a multi that are ticked. */
    picked: number[];
    onpick: (option: number) => void;
  }

  let { sheet, question, row, picked, onpick }: Props = $props();
  const answer = $derived(row.answers[question.id]);
  const several = $derived(question.type === 'multi');
  const columns = $derived(sheet.run?.columns ?? []);
  const keys = $derived(optionKeys(question));
</script>

<div class="card">
  <p class="about muted">
    Row {formatCount(row.index + 1)} · {row.random
      ? 'Picked at random, to keep the figures fair'
      : 'One of those that Gavel is least sure of'}
  </p>
  {#if sheet.pictures}
    <RowPicture sheet={sheet.id} row={row.index} alt={row.cells[0] ?? ''} />
  {:else}
    {#key row.index}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
      <div class="text" role="group" aria-label="The row’s text" tabindex="0">
        {#each columns as name (name)}
          {#if columns.length > 1}<p class="about muted" dir="auto">{name}</p>{/if}
          <p dir="auto">{row.cells[sheet.columns.indexOf(name)]}</p>
        {/each}
      </div>
    {/key}
  {/if}
</div>

<h2 dir="auto">{question.instructions.replaceAll('`', '')}</h2>
{#if several}<p class="about muted">Tick all that apply, if any, and then press Enter.</p>{/if}
<div class="options" role="group" aria-label="The right answer">
  {#each question.options.keys() as option (option)}
    {const key = $derived(keys[option])}
    {const said = $derived(picked.includes(option))}
    <button
      type="button"
      class={{ said }}
      aria-pressed={several ? said : undefined}
      aria-keyshortcuts={key}
      onclick={onSingleClick(() => onpick(option))}
    >
      {#if key}<Key name={key} />{/if}
      {#if several}
        {const Box = $derived(said ? SquareCheck : Square)}
        <Box size={15} color="var(--{said ? 'accent-text' : 'bar-muted'})" aria-hidden="true" />
      {/if}
      <bdi>{optionLabel(question, option)}</bdi>
      {#if said && !several}<Badge tone="accent">Gavel’s answer</Badge>{/if}
      <span class="chance muted figures">{formatChance(answer?.probabilities[option] ?? 0)}</span>
    </button>
  {/each}
</div>

<style>
  .card {
    display: grid;
    gap: var(--space-1);
    padding: var(--space-3) var(--space-4);
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--surface-sunken);
  }
  .text {
    min-height: 3em;
    max-height: 35vh;
    overflow-y: auto;
    font-size: var(--text-lg);
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
  .about {
    font-size: var(--text-xs);
  }
  .options {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(max(min(13rem, 100%), 40%), 1fr));
    gap: var(--space-2);
  }
  button {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    min-width: 0;
    padding: var(--space-2) var(--space-3);
    border: 1px solid var(--border-strong);
    border-radius: var(--radius-sm);
    background: var(--surface-raised);
    font-weight: 500;
    text-align: start;
    overflow-wrap: anywhere;
    cursor: pointer;
  }
  button:hover {
    background: var(--canvas);
  }
  .said {
    border-color: var(--bar);
    box-shadow: 0 0 0 1px var(--bar);
  }
  .chance {
    flex: none;
    margin-inline-start: auto;
    font-weight: 400;
  }
</style>
