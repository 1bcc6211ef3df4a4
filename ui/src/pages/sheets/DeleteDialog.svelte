<script lang="ts">
  import { deleteSheet, type Sheet } from '../../api/sheets';
  import Dialog from '../../components/Dialog.svelte';
  import { useServer } from '../../state/server.svelte';
  import { keepsLabels } from './words';

  interface Props {
    sheet: Sheet;
    onclose: () => void;
    ondeleted?: () => void;
  }

  let { sheet, onclose, ondeleted }: Props = $props();
  const server = useServer();
  const hasLabels = $derived(keepsLabels(sheet));

  async function run(): Promise<void> {
    await deleteSheet(server.api, sheet.id);
    ondeleted?.();
  }
</script>

<Dialog title="Delete “{sheet.name}”?" action={{ label: 'Delete', run, danger: true }} {onclose}>
  <p class="muted">Gavel erases its copy of the rows and their answers. Your own file stays.</p>
  {#if hasLabels}<p>Your labels go with it. To keep them, export the sheet first.</p>{/if}
  {#if sheet.run && !sheet.pictures}
    <p class="muted">
      A model that you taught from it keeps the labelled texts, until you erase all saved texts.
      Rows that you added to a preset as examples stay in that preset.
    </p>
  {/if}
</Dialog>
