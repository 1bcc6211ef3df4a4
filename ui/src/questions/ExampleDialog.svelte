<script lang="ts">
  import { untrack } from 'svelte';
  import Dialog from '../components/Dialog.svelte';
  import { pickables } from './correction';
  import { type Example, rightAnswers } from './examples';
  import { readField, writeField } from './field';
  import { answersOf, type FormQuestion } from './model';

  interface Props {
    question: FormQuestion;
    /** Without one, it makes a new one. */
    example?: Example;
    onsave: (example: Example) => void;
    onclose: () => void;
  }

  let { question, example, onsave, onclose }: Props = $props();
  const [options, answers, before] = untrack(
    () => [pickables(question), answersOf(question), example] as const,
  );
  const right = before && rightAnswers(before, answers);
  const field = $state(readField(before?.state));
  let picked = $state(
    options
      .map(({ key }) => key)
      .filter((key) => right?.includes(answers.spellings.get(key) ?? '')),
  );
  const json = $derived(writeField(field));

  function pick(key: string, on: boolean): void {
    const others = answers.several ? picked.filter((other) => other !== key) : [];
    picked = on ? [...others, key] : others;
  }
</script>

<Dialog
  title={before ? 'Edit the example' : 'Add an example'}
  action={{
    label: before ? 'Done' : 'Add',
    run: () => json && onsave({ ...before, state: json, answer: [...picked] }),
    disabled: json === undefined || (picked.length === 0 && !answers.several),
  }}
  {onclose}
>
  <textarea
    class="input"
    rows="5"
    dir="auto"
    aria-label="The example’s text"
    placeholder="Paste a real ticket, email or message."
    bind:value={field.text}></textarea>
  <fieldset>
    <legend>{answers.several ? 'Tick all that apply, if any' : 'The right answer'}</legend>
    {#each options as { key, label } (key)}
      <label>
        <input
          type={answers.several ? 'checkbox' : 'radio'}
          name="answer"
          checked={picked.includes(key)}
          onchange={({ currentTarget }) => pick(key, currentTarget.checked)}
        />
        <bdi>{label}</bdi>
      </label>
    {:else}
      <p class="muted">Give the question its options first.</p>
    {/each}
  </fieldset>
</Dialog>

<style>
  textarea {
    resize: vertical;
  }
  fieldset {
    min-width: 0;
    max-height: 35vh;
    padding: 0;
    overflow-y: auto;
    border: 0;
  }
  legend {
    padding: 0 0 var(--space-1);
    font-weight: 500;
  }
  label {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    padding: 0.1875rem var(--space-1);
    border-radius: var(--radius-sm);
    cursor: pointer;
  }
  label:hover {
    background: var(--hover);
  }
  input {
    flex: none;
    accent-color: var(--accent);
  }
</style>
