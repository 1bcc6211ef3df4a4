<!-- The button that teaches, and the job that it starts. -->
<script lang="ts" module>
  import { SvelteMap } from 'svelte/reactivity';

  /** Job ids by sheet, since a job names only its model. They outlast a visit to another tab. */
  const started = new SvelteMap<string, string>();
</script>

<script lang="ts">
  import { ApiError } from '../../api/errors';
  import type { Sheet, SheetRun } from '../../api/sheets';
  import Bar from '../../components/Bar.svelte';
  import Button from '../../components/Button.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Row from '../../components/Row.svelte';
  import Section from '../../components/Section.svelte';
  import Switch from '../../components/Switch.svelte';
  import TextField from '../../components/TextField.svelte';
  import { asWords, formatCount, shortName } from '../../lib/format';
  import { Fetched } from '../../state/fetched.svelte';
  import { useServer } from '../../state/server.svelte';
  import { attempt } from '../../state/toasts.svelte';
  import { sameModel } from '../models/names';
  import { countRows } from '../sheets/words';
  import { startTeaching, taughtOf, type Teaching } from './api';
  import { onSingleClick } from './keys';
  import { FEWEST_TO_FIT, suggestName } from './words';

  let { sheet, run, teaching }: { sheet: Sheet; run: SheetRun; teaching?: Teaching } = $props();
  const server = useServer();
  let typed = $state<string>();
  let refusal = $state<ApiError>();
  let startOver = $state(false);
  let starting = false;

  const keepsAll = $derived(server.readsExamples(run.model));
  const models = $derived(server.models.map((model) => shortName(model.name)));
  const name = $derived(
    typed ?? (teaching ? shortName(teaching.model) : suggestName(run.preset ?? 'my', models)),
  );
  const job = $derived(
    server.jobs.findLast(
      ({ id, kind, state, model }) =>
        id === started.get(sheet.id) ||
        (kind === 'teach' && state === 'running' && sameModel(model, name)),
    ),
  );
  const running = $derived(job?.state === 'running' ? job : undefined);
  const failure = $derived(
    refusal ??
      (job?.state === 'failed' && job.error && { code: job.error.code, message: job.error.error }),
  );
  const labels = $derived(
    Object.entries(sheet.labelled)
      .filter(([, count]) => count > 0)
      .map(([id, count]) => `${asWords(id)} (${countRows(count)})`),
  );
  const namesake = $derived(server.models.find((model) => sameModel(model.name, name)));
  const sources = $derived(
    server.models.filter(
      (it) => it.details.parent_model && (it === namesake || it.name === run.model),
    ),
  );
  const earlier = new Fetched(
    async () => (await Promise.all(sources.map((it) => taughtOf(server.api, it.name)))).flat(),
    () => sources.map(({ digest }) => digest).join(),
  );
  const wasTaught = $derived(Boolean(earlier.value?.length));
  const aboutEarlier = $derived.by(() => {
    if (startOver) return 'It forgets what it was taught before, and learns from this sheet alone.';
    return earlier.value?.some(({ id, texts_kept }) => !texts_kept && sheet.labelled[id])
      ? 'The texts that it learned from are not on this computer, so for those questions your labels replace the earlier ones.'
      : 'While this is off, your labels add to those that it learned from before.';
  });
  const hint = $derived.by(() => {
    if (running) return undefined;
    if (sheet.state !== 'done') return 'Only the rows that are answered so far will be used.';
    return namesake && !wasTaught
      ? `You have a model of this name. It is replaced${keepsAll ? '' : ' if teaching helps'}.`
      : undefined;
  });

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (running || starting) return;
    // Or the suggestion would move on, once a model has taken it.
    [typed, refusal, starting] = [name.trim(), undefined, true];
    try {
      const request = { name, start_over: wasTaught && startOver };
      started.set(sheet.id, (await startTeaching(server.api, sheet.id, request)).id);
      startOver = false;
    } catch (error) {
      refusal = ApiError.from(error);
    }
    starting = false;
  }
</script>

<Section
  title="Teach {shortName(run.model)}"
  text="Gavel makes a new model from your labels for {labels.join(', ')}. {keepsAll
    ? 'Every label counts, even a single one.'
    : `It needs ${FEWEST_TO_FIT} for a question, and keeps only what helps.`}"
>
  <form onsubmit={submit}>
    <TextField
      label="Name of the taught model"
      showLabel
      required
      spellcheck="false"
      readonly={running !== undefined}
      bind:value={() => name, (text) => (typed = text)}
    />
    <Button
      type="submit"
      variant={teaching?.saved && !teaching.reworded ? 'secondary' : 'primary'}
      aria-disabled={running !== undefined}
      onclick={onSingleClick(() => {})}
    >
      {teaching ? 'Teach again' : 'Teach'}
    </Button>
    {#if hint}<p class="hint muted">{hint}</p>{/if}
  </form>
  {#if wasTaught && !running}
    <Row title="Start over" text={aboutEarlier}>
      <Switch label="Start over" checked={startOver} onchange={(on) => (startOver = on)} />
    </Row>
  {/if}
  {#if running}
    {const { id, completed, total } = $derived(running)}
    <div class="progress">
      <span class="figures">
        {completed < total
          ? `Reading ${formatCount(completed)} of ${countRows(total)}`
          : 'Learning'}
      </span>
      <Bar label="Teaching" value={completed < total ? completed / total : undefined} />
      <Button onclick={() => attempt('Could not cancel', () => server.api.cancel(id))}>
        Cancel
      </Button>
    </div>
  {/if}
</Section>
{#if failure}<ErrorNotice title="Gavel could not teach" error={failure} />{/if}

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: end;
    gap: var(--space-1) var(--space-2);
  }
  .hint {
    font-size: var(--text-xs);
  }
  .progress {
    display: grid;
    grid-template-columns: auto 1fr auto;
    align-items: center;
    gap: var(--space-3);
  }
</style>
