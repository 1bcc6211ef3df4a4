<!-- Making a model of one's own from the sheet's labels. -->
<script lang="ts">
  import GraduationCap from '@lucide/svelte/icons/graduation-cap';
  import { runSheet, type Sheet } from '../../api/sheets';
  import Button from '../../components/Button.svelte';
  import EmptyState from '../../components/EmptyState.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Notice from '../../components/Notice.svelte';
  import { asWords } from '../../lib/format';
  import { Fetched } from '../../state/fetched.svelte';
  import { useServer } from '../../state/server.svelte';
  import { attempt } from '../../state/toasts.svelte';
  import { linkToSheet, type Tab } from '../sheets/tabs';
  import { lastTeaching } from './api';
  import IntoPreset from './IntoPreset.svelte';
  import TeachForm from './TeachForm.svelte';
  import TeachReport from './TeachReport.svelte';
  import Toolbar from './Toolbar.svelte';
  import { hasLabels } from './words';

  let { sheet }: { sheet: Sheet } = $props();
  const server = useServer();
  const last = new Fetched(
    () => lastTeaching(server.api, sheet.id),
    () => server.changes('sheets', 'presets'),
  );
  const teaching = $derived(last.value ?? undefined);
  const reworded = $derived((teaching?.questions ?? []).filter((it) => it.reworded && it.kept));
  const go = (tab: Tab): void => location.assign(linkToSheet(sheet.id, tab));
  const answerAgain = (): unknown =>
    attempt('Could not start', () => runSheet(server.api, sheet.id, { preset: sheet.run?.preset }));
</script>

<div class="column">
  {#if last.error}
    <ErrorNotice
      title="Gavel could not read the last report"
      error={last.error}
      retry={last.refresh}
    />
  {/if}
  {#if sheet.run && hasLabels(sheet)}
    {#if sheet.run.outdated}
      <Notice tone="warning" title="The preset has changed since these rows were answered">
        <p>Your labels are kept. Answer again to see the change, and before you teach.</p>
        {#snippet action()}<Button onclick={answerAgain}>Answer again</Button>{/snippet}
      </Notice>
    {:else if reworded.length > 0}
      <Notice
        tone="warning"
        title="Reworded since it was taught: {reworded.map(({ id }) => asWords(id)).join(', ')}"
      >
        <p>What was learned does not apply to the new wording. Your labels do, so teach again.</p>
      </Notice>
    {/if}
    {#if (last.value !== undefined || last.error) && !sheet.run.model_deleted}
      <TeachForm {sheet} run={sheet.run} {teaching} />
    {/if}
  {:else}
    <EmptyState
      title="Teach Gavel with your own answers"
      text="Label some rows first. {server.readsExamples(sheet.run?.model ?? '')
        ? 'From the very first, Gavel learns'
        : 'With 50 to 100, Gavel can often learn'} what you mean, in seconds and on this computer."
    >
      {#snippet icon()}<GraduationCap size={20} aria-hidden="true" />{/snippet}
      <Toolbar>
        <Button variant="primary" onclick={() => go('review')}>Label rows by hand</Button>
        <Button onclick={() => go('check')}>They are in a column</Button>
      </Toolbar>
    </EmptyState>
  {/if}
  {#if teaching}<TeachReport {sheet} {teaching} />{/if}
  {#if sheet.run && hasLabels(sheet)}<IntoPreset {sheet} run={sheet.run} />{/if}
</div>

<style>
  .column {
    gap: var(--space-5);
  }
</style>
