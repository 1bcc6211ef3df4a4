<!-- What teaching came to, and what to do with the model. -->
<script lang="ts">
  import { runSheet, type Sheet } from '../../api/sheets';
  import Badge from '../../components/Badge.svelte';
  import Button from '../../components/Button.svelte';
  import Row from '../../components/Row.svelte';
  import Section from '../../components/Section.svelte';
  import { asWords, shortName } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { attempt } from '../../state/toasts.svelte';
  import { linkTo } from '..';
  import { linkToSheet } from '../sheets/tabs';
  import type { Teaching } from './api';
  import ShareBar from './ShareBar.svelte';
  import { saveTaught } from './taughtFile';
  import Toolbar from './Toolbar.svelte';
  import { FEWEST_TO_FIT } from './words';

  let { sheet, teaching }: { sheet: Sheet; teaching: Teaching } = $props();
  const server = useServer();
  const { model, saved } = $derived(teaching);
  const exists = $derived(saved && server.models.some(({ name }) => name === model));
  const title = $derived.by(() => {
    if (!saved) return 'Teaching did not help, so nothing was saved';
    return `${shortName(model)} ${exists ? 'is ready' : 'was taught, and has been deleted'}`;
  });
  const sureness = (error: number): string => `chances off by ${Math.round(error * 100)} in 100`;

  async function useHere(): Promise<void> {
    await runSheet(server.api, sheet.id, { model });
    location.assign(linkToSheet(sheet.id));
  }

  function tryOut(): void {
    server.drafts.set('playground', { ...Object(server.drafts.get('playground')), model });
    location.assign(linkTo('playground', sheet.run?.preset ?? undefined));
  }
</script>

<p class="visually-hidden" role="status">{title}</p>
<Section
  {title}
  text="Each row is scored as if it were new: its own label is left out of the learning."
>
  {#each teaching.questions as { id, kept, sentence, estimate } (id)}
    {const { before, after } = $derived(estimate)}
    <Row title={asWords(id)}>
      {#snippet badges()}<Badge tone={kept ? 'success' : 'neutral'}>
          {kept ? 'Kept' : 'Not kept'}
        </Badge>{/snippet}
      {#snippet below()}
        <p>{sentence}</p>
        {#if kept && estimate.rows >= FEWEST_TO_FIT}
          <ShareBar
            name="Right before teaching"
            share={before.accuracy}
            note={sureness(before.calibration_error)}
            muted
          />
          <ShareBar
            name="Right after teaching"
            share={after.accuracy}
            note={sureness(after.calibration_error)}
          />
        {/if}
      {/snippet}
    </Row>
  {/each}
  <Toolbar>
    {#if exists}
      <Button variant="primary" onclick={() => attempt('Could not start', useHere)}>
        Use it for this sheet
      </Button>
      <Button onclick={tryOut}>Try it in the playground</Button>
      <Button onclick={() => saveTaught(server, model)}>
        {server.readsExamples(model) ? 'Export, with your labelled texts…' : 'Export to a file…'}
      </Button>
    {:else}
      <Button onclick={() => location.assign(linkToSheet(sheet.id, 'review'))}>
        Label more rows
      </Button>
    {/if}
  </Toolbar>
</Section>
