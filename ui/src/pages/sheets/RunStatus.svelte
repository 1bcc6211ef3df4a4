<!-- How far an unfinished run has come, and the way to stop it or go on. -->
<script lang="ts">
  import { cancelSheet, runSheet, type Sheet, type SheetRun } from '../../api/sheets';
  import Bar from '../../components/Bar.svelte';
  import Button from '../../components/Button.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import { formatCount, formatTimeLeft } from '../../lib/format';
  import { Speedometer } from '../../lib/speed';
  import { useServer } from '../../state/server.svelte';
  import { attempt } from '../../state/toasts.svelte';
  import { countRows, rowsDone } from './words';

  /** Rows differ in length, so a download's few seconds would make the estimate jump. */
  const PACE_OVER_MS = 30_000;

  let { sheet, run }: { sheet: Sheet; run: SheetRun } = $props();

  const server = useServer();
  const running = $derived(sheet.state === 'running');
  const jobId = $derived(run.job);
  const done = $derived(rowsDone(sheet));
  let timeLeft = $state<string>();

  $effect(() => {
    void jobId;
    timeLeft = undefined;
    if (!running) return;
    const speedometer = new Speedometer(PACE_OVER_MS);
    let last: number | undefined;
    $effect(() => {
      if (done === last) return;
      // The wait for the first rows includes loading the model.
      const pace = last === undefined ? undefined : speedometer.record(performance.now(), done);
      last = done;
      if (pace) timeLeft = formatTimeLeft((sheet.rows - done) / pace);
    });
  });

  const toggle = (): unknown =>
    running
      ? attempt('Could not cancel', () => cancelSheet(server.api, sheet.id))
      : attempt('Could not resume', () => runSheet(server.api, sheet.id));
</script>

{#if sheet.state !== 'done'}
  <section aria-label="Progress">
    <div class="line">
      <strong role="status">{running ? 'Answering' : 'Stopped'}</strong>
      <span class="muted figures">
        {[`${formatCount(done)} of ${countRows(sheet.rows)}`, timeLeft].filter(Boolean).join(' · ')}
      </span>
      <div class="bar">
        <Bar
          label="Rows answered"
          value={running && done === 0 ? undefined : done / sheet.rows}
          muted={!running}
        />
      </div>
      <!-- One button for both, so that it keeps the focus. -->
      {#if running || !(run.model_changed || run.model_deleted)}
        <Button variant={running ? 'secondary' : 'primary'} onclick={toggle}>
          {running ? 'Cancel' : 'Resume'}
        </Button>
      {/if}
    </div>
    {#if sheet.error}
      {const error = $derived({ code: 'FAILED', message: sheet.error })}
      <ErrorNotice title="Gavel could not go on. The answers so far are kept." {error} />
    {/if}
  </section>
{/if}

<style>
  section {
    display: grid;
    gap: var(--space-2);
    padding: var(--space-2) var(--space-3) var(--space-2) var(--space-5);
    border-bottom: 1px solid var(--border);
    background: var(--surface-sunken);
  }
  .line {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: var(--space-1) var(--space-3);
  }
  strong {
    font-weight: 600;
  }
  span {
    flex: 0 1 14rem;
  }
  .bar {
    flex: 1 1 4rem;
  }
</style>
