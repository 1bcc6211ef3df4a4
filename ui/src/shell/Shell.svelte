<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import type { Api } from '../api/client';
  import Toasts from '../components/Toasts.svelte';
  import FirstRun from '../pages/FirstRun.svelte';
  import { linkTo, pageAt } from '../pages';
  import { Welcome } from '../pages/first-run/welcome.svelte';
  import { followedTheServer } from '../pages/settings/api';
  import { route } from '../state/route';
  import { provideServer, ServerState } from '../state/server.svelte';
  import DropTarget from './DropTarget.svelte';
  import NotConnected from './NotConnected.svelte';
  import Sidebar from './Sidebar.svelte';

  let { api }: { api: Api } = $props();

  if (followedTheServer()) history.replaceState(null, '', location.pathname + linkTo('settings'));

  const server = provideServer(new ServerState(untrack(() => api)));
  const welcome = new Welcome(server);
  const page = $derived(pageAt(route.hash));
  // The other pages stay open to someone who needs a mirror or another folder first.
  const welcoming = $derived.by(() => {
    if (!server.ready) return false;
    if (server.models.length === 0) return page.id === 'playground' || page.id === 'presets';
    return welcome.unfinished && page.id === 'playground' && route.item === undefined;
  });

  onMount(() => {
    const following = new AbortController();
    void server.follow(following.signal);
    return () => following.abort();
  });
</script>

<svelte:window onstorage={() => server.drafts.refresh()} />

{#if server.problem}
  <NotConnected problem={server.problem} />
{:else if welcoming}
  <FirstRun {welcome} />
{:else if server.ready}
  <div class="shell">
    <Sidebar current={page} />
    <main><page.component /></main>
  </div>
{/if}
<DropTarget {page} />
<Toasts />

<style>
  .shell {
    display: flex;
    height: 100%;
  }
  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    margin: var(--space-2);
    margin-inline-start: 0;
    overflow: hidden;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--surface);
    box-shadow: var(--shadow);
  }
  @media (max-width: 30rem) {
    .shell {
      flex-direction: column;
    }
    main {
      min-height: 0;
      margin: 0;
      border-width: 1px 0 0;
      border-radius: 0;
    }
  }
</style>
