<!-- Says so if the run's model name no longer stands for the model that answered. -->
<script lang="ts">
  import { runSheet, type Sheet } from '../../api/sheets';
  import Button from '../../components/Button.svelte';
  import Notice from '../../components/Notice.svelte';
  import { shortName } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { attempt } from '../../state/toasts.svelte';
  import { linkToSheet } from './tabs';

  /** `onact` is called as the user takes up the offer. */
  let { sheet, onact }: { sheet: Sheet; onact?: () => void } = $props();
  const server = useServer();
  const name = $derived(shortName(sheet.run?.model ?? ''));

  function act(): void {
    if (sheet.run?.model_deleted) location.assign(linkToSheet(sheet.id, 'setup'));
    else void attempt('Could not start', () => runSheet(server.api, sheet.id));
    onact?.();
  }
</script>

{#if sheet.run?.model_changed}
  <Notice tone="warning" title="{name} has changed since these rows were answered">
    <p>It was taught again, replaced or repaired. These answers are from the model as it was.</p>
    {#snippet action()}<Button onclick={act}>Answer again</Button>{/snippet}
  </Notice>
{:else if sheet.run?.model_deleted}
  <Notice tone="warning" title="{name} has been deleted">
    <p>Its answers and your labels are kept. To go on or to teach, answer with another model.</p>
    {#snippet action()}<Button onclick={act}>Choose a model</Button>{/snippet}
  </Notice>
{/if}
