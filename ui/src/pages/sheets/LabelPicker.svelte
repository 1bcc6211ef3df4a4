<!-- Gives, changes or removes one row's label. Render it anew for another row or question. -->
<script lang="ts">
  import type { SheetLabel, SheetQuestion } from '../../api/sheets';
  import Button from '../../components/Button.svelte';
  import Select from '../../components/Select.svelte';
  import { useServer } from '../../state/server.svelte';
  import { attempt } from '../../state/toasts.svelte';
  import { labelRow } from '../teach/api';
  import { toggled } from './answer';
  import { optionLabel } from './words';

  interface Props {
    /** Its id. */
    sheet: string;
    row: number;
    question: SheetQuestion;
    label?: SheetLabel;
  }

  let { sheet, row, question, label }: Props = $props();
  const server = useServer();
  /** A filter may drop the row once it is changed, and then `label` follows it no more. */
  let picked = $state.raw<SheetLabel | null>();
  let saving: Promise<unknown> = Promise.resolve();
  const shown = $derived(picked === undefined ? (label ?? null) : picked);
  const ticked = $derived([shown ?? []].flat());
  const options = $derived(
    question.options.map((_, at) => ({ value: String(at), label: optionLabel(question, at) })),
  );

  function save(option: SheetLabel | null): void {
    const [id, body] = [sheet, { row, question: question.id, option }];
    picked = option;
    saving = saving.then(async () => {
      const saved = await attempt('That was not saved', () => labelRow(server.api, id, body));
      if (!saved) picked = undefined;
    });
  }
</script>

{#if question.type === 'multi'}
  <div role="group" aria-label="Your label">
    <span class="muted">Your label:</span>
    {#each options as { label: name }, at (at)}
      <label>
        <input
          type="checkbox"
          checked={ticked.includes(at)}
          onchange={() => save(toggled(ticked, at))}
        />
        <bdi>{name}</bdi>
      </label>
    {/each}
    <Button variant="ghost" onclick={() => save(shown === null ? [] : null)}>
      {shown === null ? 'None applies' : 'Remove the label'}
    </Button>
  </div>
{:else}
  <div>
    <Select
      label="Your label"
      options={[{ value: '', label: 'No label' }, ...options]}
      bind:value={() => String(shown ?? ''), (value) => save(value ? Number(value) : null)}
    />
  </div>
{/if}

<style>
  div,
  label {
    display: flex;
    align-items: center;
    gap: var(--space-1);
  }
  div {
    flex-wrap: wrap;
    column-gap: var(--space-3);
    margin-top: var(--space-1);
    font-size: var(--text-xs);
  }
  label {
    min-height: 1.5rem;
  }
  input {
    accent-color: var(--accent);
  }
</style>
