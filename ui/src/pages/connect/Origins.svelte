<script lang="ts">
  import { unwrap } from '../../api/client';
  import { ApiError } from '../../api/errors';
  import Button from '../../components/Button.svelte';
  import Dialog from '../../components/Dialog.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Section from '../../components/Section.svelte';
  import TextField from '../../components/TextField.svelte';
  import { useServer } from '../../state/server.svelte';
  import { attempt, toast } from '../../state/toasts.svelte';
  import { Fetched } from '../../state/fetched.svelte';
  import ValueRow from './ValueRow.svelte';
  import { asSiteAddress, formatMoment } from './words';

  const RIGHTS =
    'Its pages will be able to ask questions and list your models and presets. They cannot change either.';

  const server = useServer();
  const { http } = server.api;
  const origins = new Fetched(
    () => unwrap(http.GET('/api/origins')),
    () => server.changes('origins', 'settings'),
  );
  /** Any site can add a row and shift the others under the pointer, so Allow asks first. */
  let confirming = $state<string>();
  let typed = $state<string>();

  async function change(verb: 'allow' | 'revoke', origin: string): Promise<void> {
    await unwrap(http.POST(`/api/origins/${verb}`, { body: { origin } }));
    await origins.refresh();
  }

  async function add(): Promise<void> {
    try {
      await change('allow', asSiteAddress(typed ?? ''));
    } catch (error) {
      if (ApiError.from(error).code !== 'INVALID_REQUEST') throw error;
      throw new ApiError('INVALID_REQUEST', 'Enter one site’s address, such as app.example.com.');
    }
  }

  async function revoke(origin: string): Promise<void> {
    if (!(await attempt('Could not revoke it', () => change('revoke', origin)))) return;
    const run = (): Promise<boolean> =>
      attempt('Could not allow it', () => change('allow', origin));
    toast(`${origin} can no longer ask`, { action: { label: 'Undo', run } });
  }
</script>

<Section title="Websites" text="A website on the internet can ask Gavel only if you allow it.">
  {#snippet tools()}<Button onclick={() => (typed = '')}>Add a website…</Button>{/snippet}
  {#if origins.error}
    <div>
      <ErrorNotice
        title="Could not list the websites"
        error={origins.error}
        retry={() => origins.refresh()}
      />
    </div>
  {:else if origins.value}
    {const { allowed, listed, refused, trusted, local_hosts } = $derived(origins.value)}
    <ValueRow
      value={local_hosts.join(', ')}
      note="Pages on this computer always have full access, as do editors and other apps. They can also delete models and presets. If Gavel has a key, they need it."
    />
    {#each new Set(allowed) as origin (origin)}
      {#if trusted.includes(origin)}
        <ValueRow value={origin} note="Has full access, whether or not it is listed here">
          <Button
            variant="ghost"
            onclick={() => attempt('Could not dismiss it', () => change('revoke', origin))}
          >
            Dismiss
          </Button>
        </ValueRow>
      {:else}
        <ValueRow value={origin} note="Allowed">
          <Button onclick={() => revoke(origin)}>Revoke</Button>
        </ValueRow>
      {/if}
    {/each}
    {#each new Set(listed) as origin (origin)}
      <ValueRow value={origin} note="Has full access, through GAVEL_ORIGINS or the settings file" />
    {/each}
    {#each refused as { origin, last_at } (origin)}
      <ValueRow value={origin} note="Refused at {formatMoment(last_at)}">
        <Button
          variant="ghost"
          onclick={() => attempt('Could not dismiss it', () => change('revoke', origin))}
        >
          Dismiss
        </Button>
        <Button onclick={() => (confirming = origin)}>Allow</Button>
      </ValueRow>
    {/each}
    {#if allowed.length + listed.length + refused.length === 0}
      <p class="muted">
        No other website yet. One that tries is refused and appears here, for you to allow.
      </p>
    {/if}
  {:else}
    <p class="muted">Loading…</p>
  {/if}
</Section>

{#if confirming !== undefined}
  {const origin = $derived(confirming)}
  <Dialog
    title="Allow this website?"
    action={{ label: 'Allow', run: () => change('allow', origin) }}
    onclose={() => (confirming = undefined)}
  >
    <code dir="ltr">{origin}</code>
    <p class="muted">{RIGHTS}</p>
  </Dialog>
{/if}

{#if typed !== undefined}
  <Dialog
    title="Add a website"
    action={{ label: 'Allow', run: add, disabled: typed.trim() === '' }}
    onclose={() => (typed = undefined)}
  >
    <TextField
      label="Its address"
      showLabel
      placeholder="https://app.example.com"
      hint={RIGHTS}
      bind:value={typed}
    />
  </Dialog>
{/if}
