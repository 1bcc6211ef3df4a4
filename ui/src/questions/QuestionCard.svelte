<script lang="ts">
  import EyeOff from '@lucide/svelte/icons/eye-off';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import Menu, { type MenuItem } from '../components/Menu.svelte';
  import Segmented from '../components/Segmented.svelte';
  import Select from '../components/Select.svelte';
  import { pickables } from './correction';
  import ExampleList from './ExampleList.svelte';
  import Grip from './Grip.svelte';
  import { ignoredIn, type Reader } from './ignored';
  import {
    answersOf,
    type FormQuestion,
    isBlank,
    type Kind,
    KINDS,
    problemOf,
    readsItsId,
    strandedExamples,
  } from './model';
  import OptionList from './OptionList.svelte';
  import TextBox from './TextBox.svelte';
  import { formWarnings, type Warning } from './warnings';

  interface Props {
    question: FormQuestion;
    number: number;
    /** What programs call it. */
    id?: string;
    readers: Reader[];
    warnings: Warning[];
    insist: boolean;
    menu: MenuItem[];
    move: (by: number) => void;
  }

  const TYPES = Object.entries(KINDS).map(([value, { label }]) => ({
    value: value as Kind,
    label,
  }));
  const EXAMPLES = {
    choice: 'e.g. Which team should answer?',
    multi: 'e.g. What does the review mention?',
    score: 'e.g. How upset is the customer?',
    noul: 'e.g. Does the customer ask for a refund?',
  };

  let {
    question = $bindable(),
    number,
    id,
    readers,
    warnings,
    insist,
    menu,
    move,
  }: Props = $props();
  let card: HTMLElement | undefined = $state();
  const problem = $derived(insist || !isBlank(question) ? problemOf(question) : undefined);
  const overfull = $derived(question.options.length > KINDS[question.type].most);
  const pressing = $derived(insist || overfull || strandedExamples(question).length > 0);
  const named = $derived(pickables(question).map(({ key, label }) => ({ value: key, label })));
  const otherwise = $derived.by(() => {
    // The marked option may be one of two with the same name.
    const { spellings } = answersOf(question);
    const marked = spellings.get(question.otherwise ?? '');
    return named.find(({ value }) => spellings.get(value) === marked)?.value ?? '';
  });
  const shown = $derived([...formWarnings(question), ...warnings]);
  const ignored = $derived(ignoredIn(question, readers));
  const dimmed = $derived(ignored.flatMap(({ boxes }) => boxes));
  const noteId = $props.id();

  function toNextBox(): void {
    const boxes = [...(card?.querySelectorAll('textarea') ?? [])];
    boxes[boxes.findIndex((box) => box === document.activeElement) + 1]?.focus();
  }
</script>

<div class="card" role="group" aria-label="Question {number}" bind:this={card}>
  <div class="top">
    <Grip what="question {number}" {move} />
    <TextBox
      label="Wording of question {number}"
      placeholder={readsItsId(question) ? question.id : EXAMPLES[question.type]}
      ignored={dimmed.includes('wording')}
      aria-describedby={ignored.length > 0 ? noteId : undefined}
      bind:value={question.wording.text}
      onenter={toNextBox}
    />
    <Menu label="More for question {number}" items={menu} />
  </div>
  {#if ignored.length > 0}
    <div class="inset notes" id={noteId}>
      {#each ignored as { text }, index (index)}
        <p class="ignored muted"><EyeOff size={13} aria-hidden="true" /><span>{text}</span></p>
      {/each}
    </div>
  {/if}
  <div class="kinds">
    <Segmented label="Kind of answer" options={TYPES} bind:value={question.type} />
  </div>

  {#if question.type === 'noul'}
    <div class="inset outcomes">
      <span class="muted" aria-hidden="true">Yes means</span>
      <TextBox
        label="Yes means"
        placeholder="Optional, e.g. The customer wants money back."
        ignored={dimmed.includes('meanings')}
        bind:value={question.yes.text}
        onenter={toNextBox}
      />
      <span class="muted" aria-hidden="true">No means</span>
      <TextBox
        label="No means"
        placeholder="Optional"
        ignored={dimmed.includes('meanings')}
        bind:value={question.no.text}
        onenter={toNextBox}
      />
    </div>
  {:else}
    <OptionList
      type={question.type}
      flagged={shown.flatMap(({ options = [] }) => options)}
      bind:options={question.options}
    />
  {/if}
  {#if question.type === 'choice' && named.length > 1}
    <div class="inset">
      <Select
        label="If none fits"
        options={[{ value: '', label: 'Pick the closest' }, ...named]}
        bind:value={() => otherwise, (key) => (question.otherwise = key || undefined)}
      />
    </div>
  {/if}

  <div class="inset notes" role="status">
    {#if problem}
      <p class={pressing ? 'problem' : 'muted'} data-problem>{problem}</p>
    {/if}
    {#each shown as { text }, index (index)}
      <p class="warning"><TriangleAlert size={13} aria-hidden="true" /><span>{text}</span></p>
    {/each}
  </div>
  {#if id}<p class="inset id muted">Programs get its answer as <code><bdi>{id}</bdi></code></p>{/if}
  <div class="inset"><ExampleList bind:question /></div>
</div>

<style>
  .card {
    position: relative;
    display: flex;
    flex-direction: column;
    gap: var(--space-2);
    padding: var(--space-3) var(--space-1) var(--space-1);
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--surface-sunken);
  }
  .top {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr) auto;
    align-items: start;
    gap: var(--space-1);
    font-weight: 600;
  }
  .top :global([role='menu']) {
    font-weight: 400;
  }
  .inset {
    margin-inline: 1.75rem 2.375rem;
  }
  .kinds {
    margin-inline-start: 1.75rem;
    container-type: inline-size;
  }
  @container (max-width: 25rem) {
    .kinds :global([role='radiogroup']) {
      display: inline-grid;
      grid-template-columns: auto auto;
    }
  }
  .kinds :global(label) {
    padding-inline: var(--space-2);
  }
  .outcomes {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: var(--space-1) var(--space-2);
  }
  .outcomes span {
    line-height: var(--control);
  }
  .notes {
    display: grid;
    gap: var(--space-1);
    font-size: var(--text-xs);
    overflow-wrap: anywhere;
  }
  .notes:not(:has(p)) {
    margin-top: calc(-1 * var(--space-2));
  }
  .warning,
  .problem {
    display: flex;
    gap: 0.375rem;
    padding: 0.375rem var(--space-2);
    border-radius: var(--radius-sm);
    background: var(--warning-soft);
    color: var(--warning);
  }
  .id {
    font-size: var(--text-xs);
  }
  .ignored {
    display: flex;
    gap: 0.375rem;
  }
  .notes :global(svg) {
    margin-top: 0.16rem;
  }
  .problem {
    background: var(--danger-soft);
    color: var(--danger);
  }
</style>
