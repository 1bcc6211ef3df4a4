<script lang="ts">
  import { untrack } from 'svelte';
  import type { Sheet, SheetRun } from '../../api/sheets';
  import Dialog from '../../components/Dialog.svelte';
  import Row from '../../components/Row.svelte';
  import Select from '../../components/Select.svelte';
  import { asWords } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { labelFromColumn, type Taken } from './api';
  import { hasLabels, suggestLabelColumns } from './words';

  interface Props {
    sheet: Sheet;
    run: SheetRun;
    ontaken: (taken: Taken[]) => void;
    onclose: () => void;
  }

  let { sheet, run, ontaken, onclose }: Props = $props();
  const server = useServer();
  // A column that the model read would give the answer away.
  const columns = untrack(() => sheet.columns.filter((name) => !run.columns.includes(name)));
  const options = [
    { value: '', label: 'No column' },
    ...columns.map((name) => ({ value: name, label: name })),
  ];
  const replaces = untrack(() => hasLabels(sheet));
  const picks = $state(
    untrack(() => {
      const suggested = suggestLabelColumns(sheet, run.questions, columns);
      return run.questions.map((question, at) => {
        return { question, column: (!sheet.labelled[question.id] && suggested[at]) || '' };
      });
    }),
  );
  const picked = $derived(picks.filter(({ column }) => column));

  async function take(): Promise<void> {
    const taken: Taken[] = [];
    for (const { question, column } of picked) {
      const found = await labelFromColumn(server.api, sheet.id, { question: question.id, column });
      taken.push({ question, column, ...found });
    }
    ontaken(taken);
  }
</script>

<Dialog
  title="Which columns hold the right answers?"
  action={{ label: 'Use as labels', run: take, disabled: picked.length === 0 }}
  wide
  {onclose}
>
  <p class="muted">
    Case and spacing do not matter, and empty cells are passed over.
    {#if run.questions.some(({ type }) => type === 'multi')}
      Where several answers apply, a cell lists them with commas between, or says “none”.
    {/if}
    {#if replaces}A cell replaces the label that its row has now.{/if}
  </p>
  {#each picks as pick (pick.question.id)}
    {const title = $derived(asWords(pick.question.id))}
    <Row {title}>
      <Select label="Column for {title}" hideLabel {options} bind:value={pick.column} />
    </Row>
  {/each}
</Dialog>
