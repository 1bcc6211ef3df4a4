<script lang="ts">
  import Sparkles from '@lucide/svelte/icons/sparkles';
  import Bar from '../components/Bar.svelte';
  import Logo from '../components/Logo.svelte';
  import { linkTo, type PageEntry, PAGES } from '../pages';
  import { useServer } from '../state/server.svelte';
  import { describeJob } from './jobs';

  let { current }: { current: PageEntry } = $props();

  const server = useServer();
  const running = $derived(server.jobs.filter((job) => job.state === 'running'));
  const pages = $derived.by(() => {
    if (server.models.length > 0) return PAGES;
    const [home, ...others] = PAGES;
    const start = { ...home, title: 'Get started', icon: Sparkles };
    return [start, ...others.filter((page) => page.id !== 'presets')];
  });
</script>

<aside>
  <div class="brand"><Logo size={24} /><span class="wide">Gavel</span></div>

  <nav aria-label="Pages">
    {#each pages as page (page.id)}
      <a
        href={linkTo(page.id)}
        title={page.title}
        aria-label={page.title}
        aria-current={page.id === current.id ? 'page' : undefined}
      >
        <page.icon size={16} aria-hidden="true" /><span class="wide">{page.title}</span>
      </a>
    {/each}
  </nav>

  {#each running as job (job.id)}
    {const { title, page, fraction } = $derived(describeJob(job))}
    <a class="job" href={linkTo(page)} {title} aria-label={title}>
      <span class="wide truncate">{title}</span>
      <Bar value={fraction} />
    </a>
  {/each}

  <a class="status wide" href="{server.api.address}/ui/" target="_blank" title="Open in a browser">
    <span class="dot"></span>
    <span>{server.loaded.some((model) => model.busy) ? 'Working' : 'Running'}</span>
    <span class="address muted figures truncate">{new URL(server.api.address).host}</span>
  </a>
</aside>

<style>
  aside {
    display: flex;
    flex: none;
    flex-direction: column;
    gap: var(--space-3);
    width: 12.5rem;
    padding: var(--space-2) 0.625rem;
  }
  .brand {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    height: 3.125rem;
    margin-bottom: calc(-1 * var(--space-2));
    padding: 0 0.375rem;
    font-size: var(--text-md);
    font-weight: 600;
  }
  nav {
    display: grid;
    gap: 2px;
    margin-bottom: auto;
  }
  a {
    display: flex;
    align-items: center;
    gap: 0.625rem;
    height: var(--control);
    padding: 0 0.625rem;
    border-radius: var(--radius-sm);
    color: var(--text-muted);
    font-weight: 500;
    text-decoration: none;
  }
  a:hover {
    background: var(--hover);
  }
  a[aria-current] {
    background: var(--selected);
    color: var(--text);
  }
  .job,
  .status {
    display: grid;
    height: auto;
    padding-block: 0.375rem;
    font-size: var(--text-xs);
  }
  .job {
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-1);
  }
  .status {
    grid-template-columns: auto 1fr;
    align-items: center;
    gap: 0 var(--space-2);
    color: var(--text);
  }
  .dot {
    width: 0.4375rem;
    height: 0.4375rem;
    border-radius: 50%;
    background: var(--success);
  }
  .address {
    grid-column: 2;
    font-weight: 400;
  }
  @media (max-width: 56rem) {
    aside {
      width: auto;
    }
    .wide {
      display: none;
    }
  }
  @media (max-width: 30rem) {
    aside {
      flex-flow: row wrap;
      align-items: center;
      gap: 0 var(--space-3);
    }
    .brand {
      height: auto;
      margin: 0;
    }
    nav {
      flex: 1;
      grid-auto-flow: column;
    }
    nav a {
      justify-content: center;
      height: 2.25rem;
    }
    .job {
      width: 100%;
    }
  }
</style>
