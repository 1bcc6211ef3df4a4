<script lang="ts">
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import { useServer } from '../../state/server.svelte';
  import { attempt, toast } from '../../state/toasts.svelte';
  import type { Editing } from './editing.svelte';
  import { restorePreset, type Version } from './store';
  import VersionRow from './VersionRow.svelte';
  import type { Versions } from './versions.svelte';

  let {
    editing,
    versions,
    onclose,
  }: { editing: Editing; versions: Versions; onclose: () => void } = $props();
  const server = useServer();
  const earlier = $derived(versions.all?.filter(({ name }) => name === editing.slot));

  async function restore({ name, deleted_at }: Version): Promise<void> {
    await attempt('Could not restore', async () => {
      await restorePreset(server.api, name, deleted_at);
      toast(
        `Restored the earlier version${editing.changed ? '. Your unsaved changes are still here.' : ''}`,
      );
    });
    onclose();
  }
</script>

<Dialog title="Earlier versions" {onclose}>
  <p class="muted">
    Each time you save, the version before is kept for 30 days.
    {#if earlier?.length === 0}There are none yet.{:else if editing.changed}Your unsaved changes
      stay in the form when you restore one.{/if}
  </p>
  {#if versions.failure}<ErrorNotice
      title="They could not be listed"
      error={versions.failure}
    />{/if}
  {#each earlier ?? [] as version (version.deleted_at)}
    <VersionRow {version} verb="Replaced" restore={() => restore(version)} />
  {/each}
</Dialog>
