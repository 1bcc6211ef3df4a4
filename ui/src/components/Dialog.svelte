<!-- A modal dialog, open for as long as it is rendered. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { ApiError } from '../api/errors';
  import Button from './Button.svelte';
  import ErrorNotice from './ErrorNotice.svelte';

  interface Props {
    title: string;
    /** Without an action, the dialog has only a Close button. */
    action?: {
      label: string;
      /** The dialog closes when this succeeds, and shows what it throws. */
      run: () => unknown;
      danger?: boolean;
      disabled?: boolean;
    };
    wide?: boolean;
    onclose: () => void;
    children: Snippet;
  }

  let { title, action, wide = false, onclose, children }: Props = $props();
  const id = $props.id();
  let dialog: HTMLDialogElement | undefined = $state();
  let working = $state(false);
  let failure = $state<ApiError>();

  $effect(() => dialog?.showModal());

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (working) return;
    [working, failure] = [true, undefined];
    try {
      await action?.run();
      dialog?.close();
    } catch (error) {
      failure = ApiError.from(error);
    } finally {
      working = false;
    }
  }
</script>

<dialog bind:this={dialog} class={{ wide }} aria-labelledby={id} {onclose}>
  <form onsubmit={submit} aria-busy={working}>
    <h2 {id} dir="auto">{title}</h2>
    {@render children()}
    {#if failure}<ErrorNotice title="That did not work" error={failure} />{/if}
    <div class="buttons">
      <Button onclick={() => dialog?.close()}>{action ? 'Cancel' : 'Close'}</Button>
      {#if action}
        <Button
          type="submit"
          variant={action.danger ? 'danger' : 'primary'}
          disabled={action.disabled}
        >
          {action.label}
        </Button>
      {/if}
    </div>
  </form>
</dialog>

<style>
  dialog {
    width: 27rem;
    max-width: calc(100vw - 2rem);
    margin: auto;
    padding: var(--space-5);
    border: 1px solid var(--border-strong);
    border-radius: var(--radius-lg);
    background: var(--surface);
    box-shadow: var(--shadow-large);
    color: var(--text);
  }
  .wide {
    width: 44rem;
  }
  dialog::backdrop {
    background: rgb(10 10 20 / 45%);
  }
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-3);
    overflow-wrap: anywhere;
  }
  h2 {
    font-size: var(--text-lg);
  }
  .buttons {
    display: flex;
    flex-wrap: wrap;
    justify-content: flex-end;
    gap: var(--space-2);
    margin-top: var(--space-1);
  }
</style>
