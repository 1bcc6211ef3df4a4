<!-- A question's examples, folded away under their count. Only a page of them is ever drawn. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Plus from '@lucide/svelte/icons/plus';
  import X from '@lucide/svelte/icons/x';
  import { listAnswers } from '../answers/describe';
  import Badge from '../components/Badge.svelte';
  import Button from '../components/Button.svelte';
  import Menu from '../components/Menu.svelte';
  import TextField from '../components/TextField.svelte';
  import { countOf } from '../lib/format';
  import { toast } from '../state/toasts.svelte';
  import { pickables } from './correction';
  import ExampleDialog from './ExampleDialog.svelte';
  import { type Example, MAX_EXAMPLES, pack, rightAnswers, unpack, withAnswer } from './examples';
  import { readField } from './field';
  import { answersOf, type FormQuestion, strandedExamples } from './model';

  const PAGE = 8;
  /** More than fits in a row. */
  const LETTERS = 200;

  let { question = $bindable() }: { question: FormQuestion } = $props();
  let root: HTMLElement | undefined = $state();
  let open = $state(false);
  let search = $state('');
  let room = $state(PAGE);
  let editing = $state.raw<{ example?: Example }>();

  const examples = $derived(unpack(question.examples));
  const options = $derived(pickables(question));
  const answers = $derived(answersOf(question));
  const labels = $derived(new Map(options.map((it) => [answers.spellings.get(it.key), it.label])));
  const stranded = $derived(strandedExamples(question));
  /** Whether one new answer can suit them all. */
  const alike = $derived(new Set(stranded.map(({ answer }) => answer.join())).size === 1);
  const sought = $derived(examples.length > PAGE ? search.trim().toLowerCase() : '');
  const listed = $derived.by(() => {
    const ordered = [...new Set([...stranded, ...examples.toReversed()])];
    const words = (it: Example): string => `${textOf(it)}\n${answerOf(it) ?? ''}`.toLowerCase();
    return sought ? ordered.filter((example) => words(example).includes(sought)) : ordered;
  });
  const Chevron = $derived(open ? ChevronDown : ChevronRight);

  function textOf({ state }: Example): string {
    return readField(state).text;
  }

  function answerOf(example: Example): string | undefined {
    const right = rightAnswers(example, answers);
    return right && listAnswers(right.map((json) => labels.get(json) ?? ''));
  }

  function save(example: Example, old?: Example): void {
    question.examples = old
      ? pack(examples.map((each) => (each === old ? example : each)))
      : withAnswer(question.examples, example.state, example.answer);
    if (!old) [open, search] = [true, ''];
  }

  function answerStranded(key: string): void {
    const waiting = new Set(stranded);
    question.examples = pack(
      examples.map((it) => (waiting.has(it) ? { ...it, answer: [key] } : it)),
    );
  }

  function remove(gone: Example[]): void {
    const [from, before, going] = [question, question.examples, new Set(gone)];
    const after = (from.examples = pack(examples.filter((example) => !going.has(example))));
    const run = (): void => {
      from.examples = from.examples === after ? before : pack([...unpack(from.examples), ...gone]);
    };
    toast(`Removed ${countOf(gone.length, 'example')}`, { action: { label: 'Undo', run } });
    root?.querySelector('button')?.focus();
  }
</script>

<div class="examples" role="group" aria-label="Examples" bind:this={root}>
  <div class="line">
    {#if examples.length > 0}
      <Button variant="ghost" aria-expanded={open} onclick={() => (open = !open)}>
        <Chevron size={14} aria-hidden="true" />{countOf(examples.length, 'example')}
      </Button>
    {/if}
    <Button
      variant="ghost"
      title="A text with its right answer, for the model to learn from"
      disabled={examples.length >= MAX_EXAMPLES}
      onclick={() => (editing = {})}
    >
      <Plus size={14} aria-hidden="true" />Add example
    </Button>
  </div>

  {#if stranded.length > 0}
    <div class="line mend">
      {#if alike && options.length > 0}
        {const items = $derived(
          options.map(({ key, label }) => ({ label, run: () => answerStranded(key) })),
        )}
        <Menu label="Choose a new answer" {items}>Choose a new answer</Menu>
      {/if}
      {#if !open}<Button onclick={() => (open = true)}>Show</Button>{/if}
      <Button onclick={() => remove(stranded)}>Remove {countOf(stranded.length, 'example')}</Button>
    </div>
  {/if}

  {#if open && examples.length > 0}
    {#if examples.length > PAGE}
      <TextField
        type="search"
        label="Search the examples"
        placeholder="Search"
        bind:value={search}
      />
    {/if}
    <ul>
      {#each listed.slice(0, room) as example (example)}
        {const text = $derived(textOf(example).slice(0, LETTERS))}
        {const answer = $derived(answerOf(example))}
        <li>
          <button class="edit" title="Edit" onclick={() => (editing = { example })}>
            <bdi class="text truncate">{text}</bdi>
            {#if answer === undefined}
              <Badge tone="warning">Needs an answer</Badge>
            {:else}
              <bdi class="answer truncate">{answer}</bdi>
            {/if}
          </button>
          <Button
            variant="ghost"
            aria-label="Remove “{text}”"
            title="Remove"
            onclick={() => remove([example])}
          >
            <X size={14} aria-hidden="true" />
          </Button>
        </li>
      {:else}
        <li class="none muted">No example has these words.</li>
      {/each}
    </ul>
    {#if listed.length > room}
      <div><Button variant="ghost" onclick={() => (room += 5 * PAGE)}>Show more</Button></div>
    {/if}
  {/if}
</div>

{#if editing}
  {const { example } = $derived(editing)}
  <ExampleDialog
    {question}
    {example}
    onsave={(saved) => save(saved, example)}
    onclose={() => (editing = undefined)}
  />
{/if}

<style>
  .examples {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-1);
    padding: var(--space-1) 0 0;
    border-top: 1px solid var(--border);
  }
  .line {
    display: flex;
    flex-wrap: wrap;
    margin-inline-start: calc(-1 * var(--space-2));
  }
  .mend {
    gap: var(--space-2);
    margin: 0 0 var(--space-1);
  }
  li {
    display: flex;
  }
  .none {
    padding: var(--space-1) var(--space-2);
  }
  .edit {
    display: flex;
    flex: 1;
    align-items: center;
    gap: var(--space-3);
    min-width: 0;
    padding: 0 var(--space-2);
    border: 0;
    border-radius: var(--radius-sm);
    background: none;
    text-align: start;
    cursor: pointer;
  }
  .edit:hover {
    background: var(--hover);
  }
  .text {
    flex: 1;
  }
  .answer {
    max-width: 40%;
    color: var(--accent-text);
    font-weight: 500;
  }
</style>
