<script lang="ts">
  import type { CatalogEntry } from '../../api/types';
  import Button from '../../components/Button.svelte';
  import Section from '../../components/Section.svelte';
  import { capitalize, formatBytes, shortName } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { attempt, toast } from '../../state/toasts.svelte';
  import { copyFoundPresets, type Found } from './api';
  import Row from '../../components/Row.svelte';

  interface Props {
    found: Found;
    /** The models that have a card of their own, which says that they were found. */
    cards: CatalogEntry[];
    /** Whether to say what Gavel cannot take, even when there is nothing that it can. */
    explain?: boolean;
  }

  const PLACES = { ollaya: 'Ollaya’s folder', hf_cache: 'the Hugging Face cache' };

  let { found, cards, explain = false }: Props = $props();

  const server = useServer();
  const models = $derived(
    found.models.filter(({ name, installed, name_taken }) => {
      const started = server.latestJob(name)?.state === 'running';
      return !installed && !name_taken && !started && !cards.some((card) => card.name === name);
    }),
  );
  const fresh = $derived(found.presets.filter(({ status }) => status === 'new'));
  const leftBehind = $derived([
    ...found.unsupported.map(({ name, reason, instead }) => ({
      title: shortName(name),
      text: `${capitalize(reason)}. Try ${shortName(instead)} instead.`,
    })),
    ...found.presets
      .filter(({ status }) => status === 'conflict' || status === 'invalid')
      .map(({ name, reason }) => ({
        title: name,
        text: `This preset cannot be copied: ${reason ?? 'Gavel has another of that name'}.`,
      })),
  ]);

  function untried(name: string): string {
    const entry = server.catalog.find((it) => it.name === name);
    return entry?.real_weights_tested ? '' : ' · Not yet tried with its real weights';
  }

  async function copyPresets(): Promise<void> {
    const presets = await copyFoundPresets(server.api);
    const count = presets.filter(({ status }) => status === 'copied').length;
    toast(`Copied ${count} ${count === 1 ? 'preset' : 'presets'}`);
  }
</script>

{#if models.length + fresh.length > 0 || (explain && leftBehind.length > 0)}
  <Section title="Found on this computer" text="The other program’s files stay as they are.">
    {#each models as { name, size, place } (name)}
      <Row title={shortName(name)} text="{formatBytes(size)}, in {PLACES[place]}{untried(name)}">
        <Button onclick={() => attempt(`Could not get ${name}`, () => server.api.pull(name))}>
          Use it
        </Button>
      </Row>
    {/each}
    {#if fresh.length > 0}
      <Row title="Your Ollaya presets" text={fresh.map(({ name }) => name).join(', ')}>
        <Button onclick={() => attempt('Could not copy the presets', copyPresets)}>
          Copy to Gavel
        </Button>
      </Row>
    {/if}
    {#each leftBehind as item (item)}<Row {...item} />{/each}
  </Section>
{/if}
