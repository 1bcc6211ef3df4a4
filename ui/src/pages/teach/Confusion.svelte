<script lang="ts">
  import type { SheetQuestion } from '../../api/sheets';
  import Section from '../../components/Section.svelte';
  import { formatCount } from '../../lib/format';
  import { optionLabel } from '../sheets/words';
  import type { CheckReport } from './api';

  let { question, report }: { question: SheetQuestion; report: CheckReport } = $props();
  const rows = (label: number, answer: number): number => report.confusion[label]?.[answer] ?? 0;
  const used = $derived(
    [...report.options.keys()].filter((option, _, all) =>
      all.some((other) => rows(option, other) + rows(other, option) > 0),
    ),
  );
  const most = $derived(report.confusion.flat().reduce((a, b) => Math.max(a, b), 1));
</script>

<Section
  title="What it mixes up"
  text="Rows by label and by answer. Where the two agree, Gavel was right."
>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
  <div role="group" aria-label="Labels and answers" tabindex="0">
    <table class="figures">
      <thead>
        <tr>
          <td></td>
          <th scope="colgroup" colspan={used.length} class="axis">Gavel said</th>
        </tr>
        <tr>
          <th scope="col" class="axis side">The label is</th>
          {#each used as answer (answer)}
            <th scope="col" dir="auto">{optionLabel(question, answer)}</th>
          {/each}
        </tr>
      </thead>
      <tbody>
        {#each used as label (label)}
          <tr>
            <th scope="row" class="side"><bdi>{optionLabel(question, label)}</bdi></th>
            {#each used as answer (answer)}
              {const count = $derived(rows(label, answer))}
              <td
                class={{ right: label === answer, muted: count === 0 }}
                style:--strength="{count && 10 + (30 * count) / most}%"
              >
                {formatCount(count)}
              </td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
</Section>

<style>
  div {
    overflow-x: auto;
  }
  table {
    margin-inline: auto;
    border-spacing: 2px;
  }
  th {
    width: 5.5rem;
    padding: 0 var(--space-1);
    font-size: var(--text-xs);
    font-weight: 500;
    line-height: 1.25;
  }
  .side {
    width: auto;
    padding-inline-end: var(--space-2);
    text-align: end;
  }
  .axis {
    color: var(--text-muted);
    font-weight: 400;
  }
  tbody td {
    --hue: var(--danger);
    height: 2rem;
    border-radius: 0.25rem;
    background: color-mix(in srgb, var(--hue) var(--strength), transparent);
    text-align: center;
  }
  tbody .right {
    --hue: var(--success);
    box-shadow: inset 0 0 0 1px var(--success);
    font-weight: 600;
  }
</style>
