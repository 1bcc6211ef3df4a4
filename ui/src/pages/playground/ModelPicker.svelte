<script lang="ts">
  import Columns from '@lucide/svelte/icons/columns-2';
  import X from '@lucide/svelte/icons/x';
  import { linkTo } from '..';
  import Button from '../../components/Button.svelte';
  import Select from '../../components/Select.svelte';
  import { shortName } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { toast } from '../../state/toasts.svelte';
  import { firstRival } from './compare';
  import type { Draft } from './draft.svelte';

  interface Props {
    draft: Draft;
    model: string;
    rival?: string;
    hasPictures: boolean;
  }

  let { draft, model, rival, hasPictures }: Props = $props();
  const server = useServer();
  const options = $derived(
    server.models.map(({ name }) => ({ value: name, label: shortName(name) })),
  );
  const others = $derived(options.filter(({ value }) => value !== model));

  function choose(name: string): void {
    if (name === rival) draft.rival = model;
    draft.model = name;
  }

  function toggle(): void {
    const first = firstRival(server.models, model, hasPictures);
    if (rival !== undefined) draft.rival = undefined;
    else if (first !== undefined) draft.rival = first;
    else {
      const action = { label: 'Get a model', run: () => location.assign(linkTo('models')) };
      toast('Comparing takes a second model.', { action });
    }
  }
</script>

<Select label="Model" bind:value={() => model, choose} {options} />
{#if rival !== undefined}
  <Select
    label="Compared with"
    bind:value={() => rival, (name) => (draft.rival = name)}
    options={others}
  />
{/if}
<!-- One button for both, so that it keeps the focus. -->
<Button
  variant="ghost"
  aria-label={rival === undefined ? undefined : 'Stop comparing'}
  onclick={toggle}
>
  {#if rival === undefined}
    <Columns size={14} aria-hidden="true" />Compare
  {:else}
    <X size={14} aria-hidden="true" />
  {/if}
</Button>
