<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import type { LoadedModel } from '../../api/types';
  import Button from '../../components/Button.svelte';
  import Menu, { type MenuItem } from '../../components/Menu.svelte';
  import Section from '../../components/Section.svelte';
  import { shortName } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { attempt } from '../../state/toasts.svelte';
  import { keepModel } from './api';
  import { countdown, describeFallback, describeLoaded, KEEP_TIMES } from './memory';
  import Row from '../../components/Row.svelte';

  const server = useServer();
  let now = $state(Date.now());

  $effect(() => {
    if (!server.loaded.some((model) => model.expires_at !== null)) return;
    now = Date.now();
    const timer = setInterval(() => (now = Date.now()), 1000);
    return () => clearInterval(timer);
  });

  function keepTimes(model: LoadedModel): MenuItem[] {
    return KEEP_TIMES.map(({ value, label }) => ({
      label,
      run: () => attempt('The time was not changed', () => keepModel(server.api, model.id, value)),
    }));
  }
</script>

<Section
  title="In memory"
  text="Each request restarts a model’s countdown. A time that you choose here holds until it is unloaded."
>
  {#each server.loaded as model (model.id)}
    {const name = $derived(shortName(model.name))}
    {const fallback = $derived(describeFallback(model))}
    <Row title={name} text={describeLoaded(model)}>
      {#snippet below()}{#if fallback}<p class="muted fallback">{fallback}</p>{/if}{/snippet}
      <span class="muted figures">{countdown(model, now)}</span>
      <Menu label="Keep in memory: {name}" items={keepTimes(model)}>
        Keep in memory<ChevronDown size={14} aria-hidden="true" />
      </Menu>
      <Button
        onclick={() =>
          attempt(`Could not unload ${name}`, () => keepModel(server.api, model.id, '0'))}
      >
        Unload
      </Button>
    </Row>
  {:else}
    <p class="muted">
      Nothing is loaded. A model loads when it is first asked, or when you press Load.
    </p>
  {/each}
</Section>

<style>
  .fallback {
    font-size: var(--text-xs);
    overflow-wrap: anywhere;
  }
</style>
