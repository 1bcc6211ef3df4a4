<!-- How sure the model said it was, against how often it was right. The table says the same. -->
<script lang="ts">
  import Section from '../../components/Section.svelte';
  import { formatCount, formatShare } from '../../lib/format';
  import type { CheckReport } from './api';

  const [LEFT, TOP, WIDTH, HEIGHT] = [58, 12, 230, 170];
  const TICKS = [0, 0.25, 0.5, 0.75, 1];

  let { report }: { report: CheckReport } = $props();
  const x = (share: number): number => LEFT + share * WIDTH;
  const y = (share: number): number => TOP + (1 - share) * HEIGHT;
  // A multi gives an answer for each option of a row.
  const total = $derived(report.rows * (report.by_option?.length ?? 1));
  const gap = $derived(Math.round(report.calibration_error * 100));
  const summary = $derived(
    `The chance that it gives its answer is off by ${gap} in 100, on average.`,
  );
</script>

<Section title="Is it as sure as it should be?" text="{summary} Under the line, it is too sure.">
  <div>
    <svg viewBox="0 0 310 224" role="img" aria-label="A plot of the table beside it. {summary}">
      {#each TICKS as tick (tick)}
        <line x1={x(0)} x2={x(1)} y1={y(tick)} y2={y(tick)} />
        <text x={LEFT - 8} y={y(tick) + 4} text-anchor="end">{formatShare(tick)}</text>
        <text x={x(tick)} y={y(0) + 18}>{formatShare(tick)}</text>
      {/each}
      <text x={x(0.5)} y={y(0) + 37}>Chance it gave</text>
      <text transform="translate(11 {y(0.5)}) rotate(-90)">Right</text>
      <line class="ideal" x1={x(0)} y1={y(0)} x2={x(1)} y2={y(1)} />
      {#each report.calibration as bin (bin.from)}
        {const r = $derived(2 + 9 * Math.sqrt(bin.rows / total))}
        <circle cx={x(bin.mean_probability)} cy={y(bin.accuracy)} {r} />
      {/each}
    </svg>
    <table class="figures">
      <thead>
        <tr>
          <th scope="col">Chance it gave</th><th scope="col">
            {report.by_option ? 'Answers' : 'Rows'}
          </th><th scope="col">Right</th>
        </tr>
      </thead>
      <tbody>
        {#each report.calibration as bin (bin.from)}
          <tr>
            <td>{formatShare(bin.from)} to {formatShare(bin.to)}</td>
            <td>{formatCount(bin.rows)}</td>
            <td>{formatShare(bin.accuracy)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
</Section>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-evenly;
    gap: var(--space-4);
  }
  svg {
    width: min(100%, 21rem);
    fill: var(--text-muted);
    font-size: 11px;
    text-anchor: middle;
  }
  line {
    stroke: var(--border);
  }
  .ideal {
    stroke: var(--text-muted);
    stroke-dasharray: 4 4;
  }
  circle {
    fill: var(--bar);
    stroke: var(--surface-sunken);
  }
  table {
    font-size: var(--text-xs);
    text-align: end;
  }
  th {
    color: var(--text-muted);
    font-weight: 400;
  }
  th,
  td {
    padding: 0 var(--space-2);
  }
</style>
