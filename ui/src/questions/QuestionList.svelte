<!-- The form for questions. `questions` must be deep state: it is edited in place. -->
<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../components/Button.svelte';
  import type { Reader } from './ignored';
  import { copyQuestion, type FormQuestion, MAX_QUESTIONS, newQuestion } from './model';
  import QuestionCard from './QuestionCard.svelte';
  import { Rows } from './rows.svelte';
  import type { Warning } from './warnings';

  interface Props {
    questions: FormQuestion[];
    /** The models that are to answer them. */
    readers: Reader[];
    /** The ids to show, by each question's key. */
    ids?: Record<string, string>;
    warningsFor?: (question: FormQuestion) => Warning[];
    /** Shows what is still missing as an error, such as after a try at saving. */
    insist?: boolean;
  }

  let { questions = $bindable(), readers, ids, warningsFor, insist = false }: Props = $props();
  const rows = new Rows(() => questions, copyQuestion);
</script>

<div class="questions">
  <ul bind:this={rows.root}>
    {#each questions as question, at (question.key)}
      <li>
        <QuestionCard
          bind:question={() => question, (changed) => (questions[at] = changed)}
          number={at + 1}
          warnings={warningsFor?.(question) ?? []}
          id={ids?.[question.key]}
          {readers}
          {insist}
          menu={rows.menu(question, at)}
          move={(by) => rows.move(at, by)}
        />
      </li>
    {/each}
  </ul>
  <Button
    data-add
    disabled={questions.length >= MAX_QUESTIONS}
    onclick={() => rows.insert(questions.length, newQuestion())}
  >
    <Plus size={14} aria-hidden="true" />Add question
  </Button>
  <p class="visually-hidden" aria-live="polite">{rows.announcement}</p>
</div>

<style>
  .questions {
    position: relative;
  }
  li {
    margin-bottom: var(--space-3);
  }
</style>
