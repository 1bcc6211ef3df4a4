<script lang="ts">
  import type { Job } from '../../api/types';
  import Button from '../../components/Button.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Notice from '../../components/Notice.svelte';
  import { capitalize } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { linkTo } from '..';

  let { job, onimport }: { job: Job; onimport: () => void } = $props();

  const server = useServer();
</script>

{#snippet importInstead()}<Button onclick={onimport}>Import a folder…</Button>{/snippet}

{#if job.error?.code === 'REGISTRY_ERROR'}
  <Notice title="Gavel could not download it" action={server.settings && importInstead}>
    <p>{capitalize(job.error.error)}</p>
    <p class="muted">
      You can also bring the model’s folder on a drive and import it, or
      <a href={linkTo('settings')}>set a mirror or a token</a>.
    </p>
  </Notice>
{:else if job.error}
  <ErrorNotice
    title={job.kind === 'pull' ? 'The download failed' : 'The import failed'}
    error={{ code: job.error.code, message: job.error.error }}
  />
{/if}

<style>
  a {
    color: inherit;
  }
</style>
