<!-- Labelling by keyboard. -->
<script lang="ts">
  import { exportSheet, type Sheet } from '../../api/sheets';
  import Button from '../../components/Button.svelte';
  import { formatCount } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { attempt, toast } from '../../state/toasts.svelte';
  import { linkToLabelled, linkToSheet } from '../sheets/tabs';
  import { countRows, exportName, keepsLabels } from '../sheets/words';
  import { chosen } from './chosen.svelte';
  import QuestionPicker from './QuestionPicker.svelte';
  import Reviewing from './Reviewing.svelte';
  import Toolbar from './Toolbar.svelte';
  import { hasLabels } from './words';

  let { sheet }: { sheet: Sheet } = $props();
  const server = useServer();
  const questions = $derived(sheet.run?.questions ?? []);
  const question = $derived(questions.find(({ id }) => id === chosen.question) ?? questions[0]);

  const toTeach = $derived(server.readsExamples(sheet.run?.model ?? '') ? 'even one' : '50 to 100');

  async function exportLabels(): Promise<void> {
    const { id, format } = sheet;
    const query = { format, labels: true };
    if (await exportSheet(server.api, id, exportName(sheet, format), query)) toast('Exported');
  }
</script>

{#if question}
  <div class="column">
    <Toolbar><QuestionPicker {questions} current={question.id} /></Toolbar>
    {#key JSON.stringify([sheet.id, sheet.run?.model, question])}
      <Reviewing {sheet} {question} />
    {/key}
    <footer>
      <Toolbar>
        <p class="muted">
          <strong class="figures">
            {formatCount(sheet.labelled[question.id] ?? 0)} of {countRows(sheet.rows)} labelled.
          </strong>
          About 30 are enough to
          <a href={linkToSheet(sheet.id, 'check')}>check</a>{#if !sheet.pictures}, and {toTeach} to
            <a href={linkToSheet(sheet.id, 'teach')}> teach </a>{/if}.
        </p>
        <Button
          variant="ghost"
          disabled={!hasLabels(sheet)}
          onclick={() => location.assign(linkToLabelled(sheet.id))}
        >
          Change a label
        </Button>
        <Button
          variant="ghost"
          disabled={!keepsLabels(sheet)}
          onclick={() => attempt('Could not export', exportLabels)}
        >
          Export the labels
        </Button>
      </Toolbar>
    </footer>
  </div>
{/if}

<style>
  .column {
    gap: var(--space-4);
  }
  footer {
    padding-top: var(--space-3);
    border-top: 1px solid var(--border);
  }
  strong {
    color: var(--text);
    font-weight: 500;
  }
  a {
    color: var(--accent-text);
  }
</style>
