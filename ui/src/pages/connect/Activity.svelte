<script lang="ts">
  import { unwrap } from '../../api/client';
  import Badge from '../../components/Badge.svelte';
  import Button from '../../components/Button.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Section from '../../components/Section.svelte';
  import { formatDuration, shortName } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { Fetched } from '../../state/fetched.svelte';
  import { describeFailure, formatMoment } from './words';

  const FOLDED_ROWS = 8;

  const server = useServer();
  const activity = new Fetched(
    () => unwrap(server.api.http.GET('/api/activity')),
    () => server.changes('activity'),
  );
  let unfolded = $state(false);
  const { total = 0, requests = [] } = $derived({ ...activity.value });
</script>

<Section
  title="Recent requests"
  text="{total
    ? `${total.toLocaleString()} since Gavel started. `
    : ''}Their text is never recorded."
>
  {#snippet tools()}
    {#if requests.length > FOLDED_ROWS}
      <Button variant="ghost" aria-expanded={unfolded} onclick={() => (unfolded = !unfolded)}>
        {unfolded ? 'Show fewer' : `Show the last ${requests.length}`}
      </Button>
    {/if}
  {/snippet}
  {#if activity.error}
    <div>
      <ErrorNotice
        title="Could not list the requests"
        error={activity.error}
        retry={() => activity.refresh()}
      />
    </div>
  {:else if requests.length > 0}
    <div>
      <table class="figures">
        <thead class="muted">
          <tr><th>When</th><th>Sent to</th><th>Model</th><th>Result</th><th>Took</th></tr>
        </thead>
        <tbody>
          {#each unfolded ? requests : requests.slice(0, FOLDED_ROWS) as request, index (total - index)}
            <tr>
              <td class="muted">{formatMoment(request.at)}</td>
              <td class="name"><code>{request.endpoint}</code></td>
              <td class="name">{shortName(request.model) || '–'}</td>
              <td>
                {#if request.error}
                  <Badge tone="warning">{describeFailure(request.error)}</Badge>
                {:else if request.questions === 0}
                  Done
                {:else}
                  {request.questions} {request.questions === 1 ? 'answer' : 'answers'}
                {/if}
              </td>
              <td>{formatDuration(request.total_duration)}</td>
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
  {:else}
    <p class="muted">
      {activity.value ? 'None yet. Run a recipe, and its request appears here.' : 'Loading…'}
    </p>
  {/if}
</Section>

<style>
  table {
    width: 100%;
    border-collapse: collapse;
  }
  th,
  td {
    padding: var(--space-1) var(--space-3) var(--space-1) 0;
    text-align: start;
    white-space: nowrap;
  }
  th {
    font-size: var(--text-xs);
    font-weight: 500;
  }
  tr > :last-child {
    padding-inline-end: 0;
    text-align: end;
  }
  .name {
    overflow-wrap: anywhere;
    white-space: normal;
  }
  /* On a phone, a request's cells flow like a sentence. */
  @media (width < 480px) {
    thead {
      display: none;
    }
    tr {
      display: flex;
      flex-wrap: wrap;
      align-items: center;
      padding-block: var(--space-1);
    }
    tr + tr {
      border-top: 1px solid var(--border);
    }
  }
</style>
