<!-- Each model's accuracy, beside always guessing. -->
<script lang="ts">
  import { runSheet, type Sheet, type SheetQuestion } from '../../api/sheets';
  import Menu from '../../components/Menu.svelte';
  import Section from '../../components/Section.svelte';
  import { formatShare, shortName } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { attempt } from '../../state/toasts.svelte';
  import { countRows, optionLabel } from '../sheets/words';
  import type { Score } from './api';
  import ShareBar from './ShareBar.svelte';

  interface Props {
    sheet: Sheet;
    question: SheetQuestion;
    scores: Score[];
  }

  let { sheet, question, scores }: Props = $props();
  const server = useServer();
  const latest = $derived(scores.at(-1)?.report);
  const items = $derived(
    server.models
      .filter(({ name }) => name !== sheet.run?.model)
      .map(({ name: model }) => ({
        label: shortName(model),
        run: () => attempt('Could not start', () => runSheet(server.api, sheet.id, { model })),
      })),
  );

  function describe({ changed, report }: Score): string {
    if (changed) return 'before the model changed';
    if (report.teaching_unused) return 'its teaching does not apply';
    if (report.maybe_taught) return 'perhaps taught on these rows';
    if (report.taught) return 'taught on these rows';
    if (report.among_examples > 0) return `${countRows(report.among_examples)} among its examples`;
    const range = `likely ${report.interval.map(formatShare).join(' to ')}`;
    return report.rows === latest?.rows ? range : `${range}, on ${countRows(report.rows)}`;
  }
</script>

<Section
  title="How often it is right"
  text="The likely range is a 95% interval. More labels narrow it."
>
  {#snippet tools()}
    {#if items.length > 0}
      <Menu label="Try another model" {items}>Try another model</Menu>
    {/if}
  {/snippet}
  <div class="bars">
    {#each scores as score (score.model)}
      <ShareBar
        name={shortName(score.model)}
        share={score.report.accuracy}
        note={describe(score)}
      />
    {/each}
    {#if latest}
      {const name = $derived(`Always guessing “${optionLabel(question, latest.commonest_label)}”`)}
      <ShareBar {name} share={latest.guessing} note="the commonest label" muted />
    {/if}
  </div>
</Section>

<style>
  .bars {
    display: grid;
    gap: var(--space-2);
  }
</style>
