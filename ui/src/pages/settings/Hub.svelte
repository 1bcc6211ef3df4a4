<script lang="ts">
  import type { Settings } from '../../api/types';
  import Button from '../../components/Button.svelte';
  import Dialog from '../../components/Dialog.svelte';
  import Section from '../../components/Section.svelte';
  import TextField from '../../components/TextField.svelte';
  import { useServer } from '../../state/server.svelte';
  import { changeSettings } from './api';
  import Setting from './Setting.svelte';

  let { settings }: { settings: Settings } = $props();

  const server = useServer();
  let editing = $state<'hf_endpoint' | 'hf_token'>();
  let typed = $state('');
  const onclose = (): void => void ([editing, typed] = [undefined, '']);
  const run = (): unknown =>
    editing && changeSettings(server.api, { [editing]: typed.trim() || null });
</script>

<Section title="Downloads">
  <Setting field="hf_endpoint" title="Mirror" text="Models come from {settings.hf_endpoint}">
    {#snippet children(fixed)}
      <Button
        disabled={fixed}
        onclick={() => ([editing, typed] = ['hf_endpoint', settings.hf_endpoint])}
      >
        Change…
      </Button>
    {/snippet}
  </Setting>
  <Setting
    field="hf_token"
    title="Hugging Face token"
    text={settings.has_hf_token
      ? 'A token is set.'
      : 'Only private or gated models need one. A login of Hugging Face’s own tool counts too.'}
  >
    {#snippet children(fixed)}
      <Button disabled={fixed} onclick={() => (editing = 'hf_token')}>
        {settings.has_hf_token ? 'Change…' : 'Add…'}
      </Button>
    {/snippet}
  </Setting>
</Section>

{#if editing === 'hf_endpoint'}
  <Dialog title="Download from a mirror" action={{ label: 'Save', run }} {onclose}>
    <TextField
      label="The mirror’s address"
      showLabel
      spellcheck="false"
      placeholder="https://huggingface.co"
      hint="Leave it empty for the usual address. A token that you saved here goes to the mirror too."
      bind:value={typed}
    />
  </Dialog>
{:else if editing === 'hf_token'}
  {const removes = $derived(settings.has_hf_token && !typed.trim())}
  <Dialog
    title="Hugging Face token"
    action={{ label: removes ? 'Remove the token' : 'Save', danger: removes, run }}
    {onclose}
  >
    <TextField
      label="Token"
      showLabel
      type="password"
      placeholder="hf_…"
      hint="It is sent only to {settings.hf_endpoint}, and never shown again."
      bind:value={typed}
    />
  </Dialog>
{/if}
