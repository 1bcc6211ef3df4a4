<script lang="ts">
  import ArrowLeft from '@lucide/svelte/icons/arrow-left';
  import Check from '@lucide/svelte/icons/check';
  import Redo from '@lucide/svelte/icons/redo-2';
  import Undo from '@lucide/svelte/icons/undo-2';
  import { tick, untrack } from 'svelte';
  import Badge from '../../components/Badge.svelte';
  import Button from '../../components/Button.svelte';
  import Menu, { type MenuItem } from '../../components/Menu.svelte';
  import Page from '../../components/Page.svelte';
  import { runUnlessReplaced } from '../../lib/latest';
  import { newQuestion } from '../../questions/model';
  import { route } from '../../state/route';
  import { useServer } from '../../state/server.svelte';
  import { attempt, toast } from '../../state/toasts.svelte';
  import { linkTo } from '..';
  import { discard, duplicate, exportPreset, open, remove } from './actions';
  import type { Content } from './content';
  import type { Editing } from './editing.svelte';
  import ModelDialog from './ModelDialog.svelte';
  import { loadPreset } from './store';
  import { followVersions } from './versions.svelte';
  import VersionsDialog from './VersionsDialog.svelte';
  import Workbench from './Workbench.svelte';

  let { editing }: { editing: Editing } = $props();
  const server = useServer();
  let chosenModel = $state<string>();
  let view = $state<'form' | 'json'>('form');
  let dialog = $state<'model' | 'versions'>();
  let insist = $state(false);
  let saving = false;

  const { preset, isOwn, changed, form, history } = $derived(editing);
  const version = $derived(preset?.modified_at ?? undefined);
  const model = $derived(
    (server.models.find(({ name }) => name === chosenModel) ?? server.defaultModel)?.name ?? '',
  );

  const versions = followVersions(server);
  $effect(() => void (editing.deleted = versions.all ?? []));

  /** Calls `follow` when another window changes this kind of draft, or it is erased. */
  function whenChangedElsewhere(kind: string, follow: () => void): void {
    let seen: [string, number] | undefined;
    $effect(() => {
      const [slot, revision] = [editing.slot, server.drafts.revision(`${kind}-${editing.slot}`)];
      if (seen?.[0] === slot && seen[1] !== revision) untrack(follow);
      seen = [slot, revision];
    });
  }
  whenChangedElsewhere('samples', () => editing.followSamples());
  whenChangedElsewhere('preset', () => editing.followDraft());
  $effect(() => {
    $state.snapshot([editing.form, editing.samples, changed]);
    untrack(() => editing.remember());
  });
  $effect(() => {
    if (editing.isComplete) insist = false;
  });
  $effect(() => {
    const [name, loading] = [editing.slot, version];
    if (loading === undefined) return;
    const listener = { done: (saved: Content) => editing.receive(saved, loading), failed() {} };
    return runUnlessReplaced((signal) => loadPreset(server.api, name, signal), listener, 0);
  });

  /** Runs `work` if the preset is whole, and otherwise goes to what is missing. */
  async function whenComplete(work: () => unknown): Promise<void> {
    insist = !editing.isComplete;
    if (!insist) return void (await work());
    if (form.brokenJson === undefined) view = 'form';
    if (form.questions.length === 0) form.questions.push(newQuestion());
    await tick();
    const fault = document.querySelector('main :is([aria-invalid], [data-problem])');
    const box = fault?.closest('[role=group]')?.querySelector('textarea') ?? fault;
    if (box instanceof HTMLElement) box.focus();
    fault?.scrollIntoView({ block: 'nearest' });
  }

  async function save(): Promise<void> {
    if (saving || (isOwn && !changed)) return;
    const [from, current, slot] = [route.hash, editing, editing.slot];
    saving = true;
    const saved = await attempt('Could not save', () => current.save());
    saving = false;
    if (!saved || current.slot === slot) return;
    if (route.hash === from) location.replace(linkTo('presets', current.slot));
    const run = (): string => (location.hash = linkTo('playground', current.slot));
    toast(`Saved “${current.form.title}”`, { action: { label: 'Open in the playground', run } });
  }

  const menu = $derived.by(() => {
    const { slot } = editing;
    const file = (): unknown => exportPreset(editing.apiName, () => form);
    const items: MenuItem[] = [
      { label: 'Save as model', run: () => whenComplete(() => (dialog = 'model')) },
      { label: 'Export to a file', run: () => whenComplete(file) },
      { label: 'Duplicate', run: () => duplicate(server.drafts, slot, () => form) },
    ];
    if (!preset) {
      return [
        ...items,
        { label: 'Discard', run: () => discard(server.drafts, slot), danger: true },
      ];
    }
    items.push(
      { label: 'Open in the playground', run: () => (location.hash = linkTo('playground', slot)) },
      { label: 'Discard changes', run: () => editing.discardChanges(), disabled: !changed },
    );
    if (preset.builtin) return items;
    return [
      ...items,
      { label: 'Earlier versions', run: () => (dialog = 'versions') },
      { label: 'Delete', run: () => remove(server, preset), danger: true },
    ];
  });

  function shortcut(event: KeyboardEvent): void {
    const { target, ctrlKey, metaKey, altKey, shiftKey } = event;
    if (!(ctrlKey || metaKey) || altKey || !(target instanceof Element)) return;
    if (target.closest('dialog')) return;
    // A sample's box keeps the system's own undo.
    const ours = target.closest('[data-undoable]') || !target.matches('textarea');
    const key = event.key.toLowerCase();
    if (key === 's') void whenComplete(save);
    else if (ours && key === 'z' && !shiftKey) editing.undo();
    else if (ours && (key === 'z' || key === 'y')) editing.redo();
    else return;
    event.preventDefault();
  }
</script>

<svelte:window onkeydown={shortcut} />

<Page title={form.title.trim() || 'New preset'}>
  {#snippet lead()}
    <Button variant="ghost" aria-label="All presets" title="All presets" onclick={() => open()}>
      <ArrowLeft size={15} aria-hidden="true" />
    </Button>
  {/snippet}
  {#snippet tools()}
    {#if changed}
      <Badge tone="warning">Not saved</Badge>
    {:else if preset?.builtin}
      <Badge>Built in</Badge>
    {:else if isOwn}
      <Badge tone="success"><Check size={12} aria-hidden="true" />Saved</Badge>
    {/if}
    <span>
      <Button
        variant="ghost"
        aria-label="Undo"
        title="Undo"
        disabled={!history.canUndo}
        onclick={() => editing.undo()}
      >
        <Undo size={15} aria-hidden="true" />
      </Button>
      <Button
        variant="ghost"
        aria-label="Redo"
        title="Redo"
        disabled={!history.canRedo}
        onclick={() => editing.redo()}
      >
        <Redo size={15} aria-hidden="true" />
      </Button>
      <Menu label="More for this preset" items={menu} />
    </span>
    <Button
      variant={isOwn && !changed ? 'secondary' : 'primary'}
      onclick={() => whenComplete(save)}
    >
      {preset?.builtin ? 'Save as my own' : 'Save'}
    </Button>
  {/snippet}

  <Workbench
    {editing}
    bind:model={() => model, (name) => (chosenModel = name)}
    bind:view
    {insist}
  />
</Page>

{#if dialog === 'model'}
  <ModelDialog content={form} {model} onclose={() => (dialog = undefined)} />
{:else if dialog === 'versions'}
  <VersionsDialog {editing} {versions} onclose={() => (dialog = undefined)} />
{/if}

<style>
  span {
    display: flex;
  }
</style>
