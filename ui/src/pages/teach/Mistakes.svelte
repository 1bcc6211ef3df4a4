<script lang="ts">
  import type { Sheet, SheetQuestion } from '../../api/sheets';
  import Button from '../../components/Button.svelte';
  import Section from '../../components/Section.svelte';
  import { formatChance, formatCount } from '../../lib/format';
  import LabelPicker from '../sheets/LabelPicker.svelte';
  import RowPicture from '../sheets/RowPicture.svelte';
  import { optionLabel } from '../sheets/words';
  import type { CheckReport } from './api';

  const FIRST_SHOWN = 3;

  interface Props {
    sheet: Sheet;
    question: SheetQuestion;
    report: CheckReport;
  }

  let { sheet, question, report }: Props = $props();
  let all = $state(false);
  const { mistakes } = $derived(report);
</script>

<Section
  title="Worst mistakes"
  text="The wrong answers that it was surest of. Sometimes it is the label that is wrong."
>
  {#snippet tools()}
    {#if mistakes.length > FIRST_SHOWN}
      <Button variant="ghost" aria-expanded={all} onclick={() => (all = !all)}>
        {all ? 'Show fewer' : `Show ${mistakes.length}`}
      </Button>
    {/if}
  {/snippet}
  {#each all ? mistakes : mistakes.slice(0, FIRST_SHOWN) as mistake (`${mistake.row} ${question.id}`)}
    <div class="mistake">
      {#if sheet.pictures}<RowPicture sheet={sheet.id} row={mistake.row} />{/if}
      <div>
        <p dir="auto">{mistake.text}</p>
        <p class="facts muted">
          Row {formatCount(mistake.row + 1)} · Gavel said
          <bdi class="wrong">{optionLabel(question, mistake.answer)}</bdi>,
          {formatChance(mistake.confidence)} sure
        </p>
        <LabelPicker sheet={sheet.id} row={mistake.row} {question} label={mistake.label} />
      </div>
    </div>
  {/each}
</Section>

<style>
  .mistake {
    --thumbnail: 3.5rem;
    display: flex;
    align-items: center;
    gap: var(--space-3);
  }
  .mistake > div {
    min-width: 0;
  }
  p {
    overflow-wrap: anywhere;
  }
  .facts {
    font-size: var(--text-xs);
  }
  bdi {
    font-weight: 500;
  }
  .wrong {
    color: var(--danger);
  }
</style>
