<script lang="ts">
  import ListChecks from '@lucide/svelte/icons/list-checks';
  import Plus from '@lucide/svelte/icons/plus';
  import Upload from '@lucide/svelte/icons/upload';
  import type { ComponentProps } from 'svelte';
  import type { PresetSummary } from '../../api/types';
  import Button from '../../components/Button.svelte';
  import EmptyState from '../../components/EmptyState.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Page from '../../components/Page.svelte';
  import Section from '../../components/Section.svelte';
  import FileInput from '../../files/FileInput.svelte';
  import { presetTitle } from '../../questions/presets';
  import { useServer } from '../../state/server.svelte';
  import { attempt, toast } from '../../state/toasts.svelte';
  import { linkTo } from '..';
  import { discard, duplicate, exportPreset, importPreset, open, remove } from './actions';
  import type { Content } from './content';
  import { draftSlots, readDraft } from './drafts';
  import PresetRow from './PresetRow.svelte';
  import { loadPreset, restorePreset, type Version } from './store';
  import VersionRow from './VersionRow.svelte';
  import { followVersions } from './versions.svelte';

  type Row = ComponentProps<typeof PresetRow>['preset'];

  const server = useServer();
  const { api, drafts } = server;
  const versions = followVersions(server);
  let picker: FileInput | undefined = $state();

  const exists = (name: string): boolean => server.presets.some((preset) => preset.name === name);
  const drafted = $derived(draftSlots(drafts));
  const own = $derived([
    ...drafted.filter((slot) => !exists(slot)).flatMap(draftRow),
    ...server.presets
      .filter(({ builtin }) => !builtin)
      .map(presetRow)
      .sort((a, b) => a.title.localeCompare(b.title)),
  ]);
  const deleted = $derived(
    versions.all?.filter(
      ({ name }, at, all) => !exists(name) && all.findIndex((it) => it.name === name) === at,
    ) ?? [],
  );

  function draftRow(slot: string): Row[] {
    const form = readDraft(drafts, slot)?.form;
    if (!form) return [];
    const [title, questions] = [form.title.trim() || 'Untitled', form.questions.length];
    const description = form.description || form.questions[0]?.wording.text;
    const menu = [{ label: 'Discard', run: () => discard(drafts, slot), danger: true }];
    return [{ slot, title, description, questions, badge: 'Draft', menu }];
  }

  function presetRow(preset: PresetSummary): Row {
    const { name, description, builtin } = preset;
    const source = (): Promise<Content> => loadPreset(api, name);
    return {
      slot: name,
      title: presetTitle(preset),
      description,
      questions: preset.questions.length,
      name,
      badge: drafted.includes(name) ? 'Unsaved changes' : undefined,
      menu: [
        {
          label: 'Open in the playground',
          run: () => (location.hash = linkTo('playground', name)),
        },
        { label: 'Duplicate', run: () => duplicate(drafts, name, source) },
        { label: 'Export to a file', run: () => exportPreset(name, source) },
        ...(builtin ? [] : [{ label: 'Delete', run: () => remove(server, preset), danger: true }]),
      ],
    };
  }

  async function restore(version: Version): Promise<void> {
    const work = (): Promise<void> => restorePreset(api, version.name, version.deleted_at);
    if (await attempt('Could not restore', work)) toast(`Restored “${presetTitle(version)}”`);
  }

  async function importChosen(files: File[]): Promise<void> {
    for (const file of files) await importPreset(server, file);
  }
</script>

<Page title="Presets">
  {#snippet tools()}
    <FileInput bind:this={picker} accept=".json,.txt" onchosen={importChosen} />
    <Button onclick={() => picker?.choose()}><Upload size={14} aria-hidden="true" />Import</Button>
    <Button variant="primary" onclick={() => open('+')}>
      <Plus size={14} aria-hidden="true" />New preset
    </Button>
  {/snippet}

  <div class="column">
    {#if own.length > 0}
      <Section title="Your presets">
        {#each own as preset (preset.slot)}<PresetRow {preset} />{/each}
      </Section>
    {:else}
      <EmptyState
        title="Ask your own questions"
        text="A preset is a set of questions for any text: which team should answer, how urgent it is, whether it asks for a refund."
      >
        {#snippet icon()}<ListChecks size={20} aria-hidden="true" />{/snippet}
        <Button variant="primary" onclick={() => open('+')}>Make your first preset</Button>
      </EmptyState>
    {/if}

    <Section title="Start from a built-in" text="Open one, change it, and save it as your own.">
      {#each server.presets.filter(({ builtin }) => builtin) as preset (preset.name)}
        <PresetRow preset={presetRow(preset)} />
      {/each}
    </Section>

    {#if versions.failure}
      <ErrorNotice title="Deleted presets could not be listed" error={versions.failure} />
    {:else if deleted.length > 0}
      <Section title="Recently deleted" text="Kept for 30 days.">
        {#each deleted as version (version.name)}
          <VersionRow {version} verb="Deleted" restore={() => restore(version)} />
        {/each}
      </Section>
    {/if}
  </div>
</Page>
