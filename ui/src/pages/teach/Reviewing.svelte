<!-- The rows of one question, one after another. Render it anew for another question. -->
<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import { untrack } from 'svelte';
  import type { Sheet, SheetQuestion } from '../../api/sheets';
  import Button from '../../components/Button.svelte';
  import EmptyState from '../../components/EmptyState.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import { formatCount } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { asLabel, isSameLabel, toggled } from '../sheets/answer';
  import { linkToSheet } from '../sheets/tabs';
  import { countRows, optionLabel } from '../sheets/words';
  import { labelRow, rowsToReview } from './api';
  import Key from './Key.svelte';
  import { meaningOf, onSingleClick } from './keys';
  import { ReviewQueue } from './queue.svelte';
  import ReviewCard from './ReviewCard.svelte';
  import Toolbar from './Toolbar.svelte';

  const OWN_KEYS = 'dialog, [role=menu], select, textarea, input:not([type=radio])';

  let { sheet, question }: { sheet: Sheet; question: SheetQuestion } = $props();
  const server = useServer();
  // Read once, since a save may still be waiting when the user has moved on.
  const [sheetId, questionId] = untrack(() => [sheet.id, question.id] as const);
  const queue = new ReviewQueue({
    fetch: (limit) => rowsToReview(server.api, sheetId, { question: questionId, limit }),
    save: ({ index, random }, option) =>
      labelRow(server.api, sheetId, { row: index, question: questionId, option, random }),
  });
  let root: HTMLElement | undefined = $state();
  const answer = $derived(queue.current?.answers[questionId]);
  const said = $derived(answer && asLabel(answer));
  /** What Enter saves. A multi's starts as Gavel's answer, and follows the ticks. */
  let label = $derived(answer && asLabel(answer));
  const answered = $derived(sheet.run?.answered);
  const ending = $derived.by(() => {
    if (queue.skipped > 0) return `You skipped ${countRows(queue.skipped)}.`;
    return sheet.state === 'done'
      ? 'Every answered row has a label.'
      : 'More come as they are answered.';
  });
  const lastStep = $derived.by(() => {
    if (!queue.last) return 'Each label is saved at once.';
    const { row, option } = queue.last;
    const what = option === undefined ? 'skipped' : optionLabel(question, option);
    return `Row ${formatCount(row.index + 1)}: ${what}`;
  });

  $effect(() => {
    void answered;
    void untrack(() => queue.fill());
  });

  // Left on the tab's link, the focus would keep Enter for itself.
  $effect(() => {
    if (!document.activeElement?.matches('input, select')) root?.focus({ preventScroll: true });
  });

  function act(meaning: NonNullable<ReturnType<typeof meaningOf>>): void {
    root?.focus({ preventScroll: true });
    if (meaning === 'undo') void queue.undo();
    else if (meaning === 'skip') void queue.answer();
    else if (meaning === 'confirm') void queue.answer(label);
    else if (!Array.isArray(label)) void queue.answer(meaning);
    else label = toggled(label, meaning);
  }

  function onkeydown(event: KeyboardEvent): void {
    const meaning = meaningOf(event, question);
    const taken = meaning === 'confirm' ? `${OWN_KEYS}, a, button` : OWN_KEYS;
    if (meaning === undefined || (event.target as Element).closest(taken)) return;
    event.preventDefault();
    act(meaning);
  }
</script>

<svelte:window {onkeydown} />

<section aria-label="Row to label" tabindex="-1" bind:this={root}>
  <div class="row" aria-live="polite">
    {#if queue.current}
      <ReviewCard
        {sheet}
        {question}
        row={queue.current}
        picked={[label ?? []].flat()}
        onpick={act}
      />
    {:else if queue.error}
      <ErrorNotice
        title="Gavel could not get the rows"
        error={queue.error}
        retry={() => queue.fill()}
      />
    {:else if queue.finished}
      <EmptyState title="No rows left to label" text={ending}>
        {#snippet icon()}<CircleCheck size={20} aria-hidden="true" />{/snippet}
        <Toolbar>
          <Button
            variant="primary"
            onclick={onSingleClick(() => location.assign(linkToSheet(sheetId, 'check')))}
          >
            See how right Gavel is
          </Button>
          {#if queue.skipped > 0}
            <Button onclick={() => queue.revisitSkipped()}>Show the skipped rows</Button>
          {/if}
        </Toolbar>
      </EmptyState>
    {/if}
  </div>
  <Toolbar>
    <p class="muted" role="status">{lastStep}</p>
    <Button aria-keyshortcuts="U" disabled={!queue.last} onclick={onSingleClick(() => act('undo'))}>
      Undo<Key name="u" />
    </Button>
    <Button
      aria-keyshortcuts="S"
      disabled={!queue.current}
      onclick={onSingleClick(() => act('skip'))}
    >
      Skip<Key name="s" />
    </Button>
    <Button
      variant="primary"
      disabled={!queue.current}
      onclick={onSingleClick(() => act('confirm'))}
    >
      {isSameLabel(label, said) ? 'Gavel is right' : 'Save these'}<Key name="Enter" />
    </Button>
  </Toolbar>
</section>

<style>
  section,
  .row {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-3);
  }
  section {
    outline: none;
  }
</style>
