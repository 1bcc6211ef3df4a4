<!-- The button that makes examples of a sheet's labels. -->
<script lang="ts">
  import type { Sheet, SheetRun } from '../../api/sheets';
  import Button from '../../components/Button.svelte';
  import Row from '../../components/Row.svelte';
  import Section from '../../components/Section.svelte';
  import { countOf, formatCount, shortName } from '../../lib/format';
  import { slugFrom } from '../../questions/names';
  import { presetTitle } from '../../questions/presets';
  import { useServer } from '../../state/server.svelte';
  import { attempt, toast } from '../../state/toasts.svelte';
  import { linkTo } from '..';
  import { freeName } from '../presets/store';
  import { labelsToExamples } from './api';

  let { sheet, run }: { sheet: Sheet; run: SheetRun } = $props();
  const server = useServer();
  const preset = $derived(server.presets.find(({ name }) => name === run.preset));
  const isOwn = $derived(preset?.builtin === false);
  const target = $derived.by(() => {
    if (!preset) return 'A new preset with these questions';
    return isOwn ? presetTitle(preset) : `Your own copy of ${presetTitle(preset)}`;
  });
  const text = $derived(
    'Each labelled row’s text is saved in it, with its right answer.' +
      (server.readsExamples(run.model) ? '' : ` ${shortName(run.model)} does not learn from them.`),
  );
  let working = false;

  async function add(): Promise<void> {
    const wanted = slugFrom(`my ${preset?.name ?? sheet.name.replace(/\.[^.]*$/, '')}`);
    const copy = isOwn ? undefined : await freeName(server.api, wanted);
    const { preset: name, added, replaced } = await labelsToExamples(server.api, sheet.id, copy);
    const title = presetTitle(isOwn && preset ? preset : { name });
    const updated = replaced > 0 ? `, and updated ${formatCount(replaced)}` : '';
    const action = { label: 'Show', run: () => location.assign(linkTo('presets', name)) };
    toast(`Added ${countOf(added, 'example')} to “${title}”${updated}`, { action });
  }

  async function addOnce(): Promise<void> {
    if (working) return;
    working = true;
    await attempt('Could not add the examples', add);
    working = false;
  }
</script>

<Section
  title="Put your labels into the preset"
  text="They become its examples, and count wherever the preset is used."
>
  <Row title={target} {text}><Button onclick={addOnce}>Add as examples</Button></Row>
</Section>
