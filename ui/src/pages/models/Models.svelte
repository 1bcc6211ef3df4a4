<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import FolderInput from '@lucide/svelte/icons/folder-input';
  import Button from '../../components/Button.svelte';
  import Page from '../../components/Page.svelte';
  import { useServer } from '../../state/server.svelte';
  import MissingFolder from '../settings/MissingFolder.svelte';
  import Downloads from './Downloads.svelte';
  import { watchFound } from './found.svelte';
  import FoundOnDisk from './FoundOnDisk.svelte';
  import ImportDialog from './ImportDialog.svelte';
  import InMemory from './InMemory.svelte';
  import Installed from './Installed.svelte';
  import ModelGrid from './ModelGrid.svelte';
  import PullDialog from './PullDialog.svelte';
  import RecentlyDeleted from './RecentlyDeleted.svelte';
  import { Transfers } from './transfers.svelte';

  const server = useServer();
  const transfers = new Transfers(server);
  const found = watchFound(server);
  let pulling = $state(false);
  let importing = $state<{ name?: string }>();
  const onimport = (name?: string): void => void (importing = { name });
</script>

<Page title="Models">
  {#snippet tools()}
    {#if server.settings}
      <Button onclick={() => onimport()}>
        <FolderInput size={14} aria-hidden="true" />Import a folder…
      </Button>
    {/if}
    <Button onclick={() => (pulling = true)}>
      <Download size={14} aria-hidden="true" />From Hugging Face…
    </Button>
  {/snippet}

  <div class="column">
    <MissingFolder />
    <Downloads {transfers} cards={server.catalog} everyPart {onimport} />
    <Installed {onimport} />
    <RecentlyDeleted />
    {#if server.models.length > 0}<InMemory />{/if}
    {#if found.value}<FoundOnDisk found={found.value} cards={server.catalog} />{/if}
    <section aria-labelledby="catalog">
      <h2 id="catalog">Catalog</h2>
      <ModelGrid entries={server.catalog} {transfers} found={found.value} {onimport} />
    </section>
  </div>
</Page>

{#if pulling}<PullDialog {transfers} onclose={() => (pulling = false)} />{/if}
{#if importing}
  <ImportDialog {transfers} name={importing.name} onclose={() => (importing = undefined)} />
{/if}

<style>
  h2 {
    margin-bottom: var(--space-2);
    font-size: var(--text-md);
  }
</style>
