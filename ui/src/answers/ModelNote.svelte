<!-- What a model said of its answers. If it cannot read the examples, this offers one that can. -->
<script lang="ts">
  import Button from '../components/Button.svelte';
  import { capitalize, formatBytes, shortName } from '../lib/format';
  import JobProgress from '../pages/models/JobProgress.svelte';
  import { useServer } from '../state/server.svelte';
  import { attempt } from '../state/toasts.svelte';

  interface Props {
    model: string;
    /** Whether there are examples for it to read. */
    examples: boolean;
    /** That of its reply. */
    notice?: string | null;
    onchoose: (model: string) => void;
  }

  let { model, examples, notice, onchoose }: Props = $props();
  const server = useServer();
  const unread = $derived(examples && !server.readsExamples(model));
  const offer = $derived(
    unread ? server.catalog.find((it) => it.reads_examples && !it.name_taken) : undefined,
  );
  const job = $derived(offer && server.latestJob(offer.name));
  const said = $derived(notice || `${shortName(model)} does not learn from examples.`);
  let getting = $state(false);

  $effect(() => {
    if (!getting || !offer?.installed) return;
    getting = false;
    onchoose(offer.name);
  });

  async function get(name: string): Promise<void> {
    getting = await attempt(`Could not get ${shortName(name)}`, () => server.api.pull(name));
  }
</script>

{#if notice || unread}
  <div class="note" role="note">
    <p class="muted">
      {said.startsWith(shortName(model)) ? said : capitalize(said)}
      {#if job?.error && !offer?.installed}{capitalize(job.error.error)}{/if}
    </p>
    {#if job?.state === 'running'}
      <div class="progress">
        {#key job.id}<JobProgress {job} />{/key}
      </div>
    {:else if offer}
      {const { name, size, installed } = $derived(offer)}
      <Button onclick={() => (installed ? onchoose(name) : get(name))}>
        {installed ? `Switch to ${name}` : `Get ${name} (${formatBytes(size)})`}
      </Button>
    {/if}
  </div>
{/if}

<style>
  .note {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: var(--space-1) var(--space-3);
    font-size: var(--text-xs);
  }
  p {
    flex: 1 1 11rem;
    overflow-wrap: anywhere;
  }
  .progress {
    width: 100%;
  }
</style>
