<script lang="ts">
  import { ApiError } from '../../api/errors';
  import Button from '../../components/Button.svelte';
  import Notice from '../../components/Notice.svelte';
  import { pretty } from '../../questions/json';
  import { type FormQuestion, isBlank, problemOf, toWire } from '../../questions/model';
  import { completeQuestions } from './content';
  import type { Form } from './drafts';

  let { form = $bindable() }: { form: Form } = $props();
  /** The user's own spacing stays for as long as it says what the form says. */
  let typed = $state({ text: '', wire: '' });

  const wire = $derived(toWire(form.questions) ?? '{}');
  const text = $derived(form.brokenJson ?? (typed.wire === wire ? typed.text : pretty(wire)));
  const unfinished = $derived(form.questions.filter((it) => problemOf(it) && !isBlank(it)));
  const fault = $derived(form.brokenJson === undefined ? undefined : read(form.brokenJson));

  function read(json: string): FormQuestion[] | ApiError {
    try {
      return completeQuestions(json);
    } catch (error) {
      return ApiError.from(error);
    }
  }

  function write(json: string): void {
    const questions = read(json);
    if (questions instanceof ApiError) return void (form.brokenJson = json);
    // The same key keeps a question's answers on screen.
    const keyOf = ({ id, key }: FormQuestion): string =>
      form.questions.find((old) => old.id === id && !problemOf(old))?.key ?? key;
    const kept = unfinished.map((old) =>
      questions.some(({ id }) => id === old.id) ? { ...old, id: undefined } : old,
    );
    form.questions = [...questions.map((it) => ({ ...it, key: keyOf(it) })), ...kept];
    form.brokenJson = undefined;
    typed = { text: json, wire: toWire(questions) ?? '{}' };
  }
</script>

<textarea
  class="input"
  dir="ltr"
  spellcheck="false"
  aria-label="Questions as JSON"
  aria-invalid={fault ? true : undefined}
  bind:value={() => text, write}></textarea>
{#if fault instanceof ApiError}
  <Notice title="This cannot be used yet">
    <p data-problem>{fault.message}</p>
    {#snippet action()}
      <Button onclick={() => (form.brokenJson = undefined)}>Go back to what worked</Button>
    {/snippet}
  </Notice>
{:else if unfinished.length > 0}
  <p class="muted">Unfinished questions are not shown here. They are still in the form.</p>
{/if}

<style>
  textarea {
    height: max(12rem, 100vh - 24rem);
    padding-block: var(--space-2);
    font-family: var(--font-mono);
    font-size: var(--text-xs);
    resize: vertical;
  }
</style>
