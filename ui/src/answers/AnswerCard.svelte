<script lang="ts">
  import Circle from '@lucide/svelte/icons/circle';
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import Square from '@lucide/svelte/icons/square';
  import SquareCheck from '@lucide/svelte/icons/square-check';
  import type { Answer, Question } from '../api/types';
  import Badge from '../components/Badge.svelte';
  import Bar from '../components/Bar.svelte';
  import { asWords, formatChance } from '../lib/format';
  import { describeAnswer, describeQuestion, type Option, UNSORTED_OPTIONS } from './describe';
  import Scale from './Scale.svelte';

  const FOLDED_OPTIONS = 3;

  interface Props {
    id: string;
    question?: Pick<Question, 'instructions'>;
    answer: Answer;
    /** Makes each option a button, which says that it is the right one. */
    oncorrect?: (option: string) => void;
  }

  let { id, question, answer, oncorrect }: Props = $props();

  const verdict = $derived(describeAnswer(answer));
  const asked = $derived(describeQuestion(question));
  let unfolded = $state(false);
  const several = $derived(answer.type === 'multi');
  const kept = $derived.by(() => {
    const { length } = verdict.options;
    if (answer.type === 'choice') return FOLDED_OPTIONS;
    if (answer.type !== 'multi' || length <= UNSORTED_OPTIONS) return length;
    return Math.max(FOLDED_OPTIONS, answer.choices.length + 1);
  });
  const foldable = $derived(verdict.options.length > kept + 1);
  const onlyYes = $derived(answer.type === 'noul' && !oncorrect);
  const shown = $derived.by(() => {
    // The bar for "No" would only repeat the one for "Yes".
    if (onlyYes) return verdict.options.slice(0, 1);
    return foldable && !unfolded ? verdict.options.slice(0, kept) : verdict.options;
  });

  function meaning({ label, leads }: Option): string {
    if (!several) return `The right answer is ${label}`;
    return `${label} ${leads ? 'does not apply' : 'applies'}`;
  }
</script>

{#snippet cells(option: Option, index: number)}
  <span class="label">
    {#if oncorrect || several}
      {const Mark = $derived(
        several ? (option.leads ? SquareCheck : Square) : option.leads ? CircleCheck : Circle,
      )}
      <span class={['mark', { on: option.leads }]}><Mark size={14} aria-hidden="true" /></span>
    {/if}
    {#if answer.type === 'score'}<span class="level muted figures">{index + 1}</span>{/if}
    <span dir="auto">{onlyYes ? 'Chance of yes' : option.label}</span>
  </span>
  <Bar value={option.probability} muted={!option.leads} />
  <span class="chance figures">{formatChance(option.probability)}</span>
{/snippet}

<article aria-label={asWords(id)}>
  <header>
    <h3 dir="auto">{asked || asWords(id)}</h3>
    {#if verdict.sure}
      <strong dir="auto" class="truncate" title={verdict.headline}>{verdict.headline}</strong>
    {:else}
      <Badge tone="warning">Not sure</Badge>
    {/if}
  </header>
  {#if answer.type === 'score'}<Scale score={answer.score} levels={verdict.options} />{/if}

  <ul>
    {#each shown as option, index (option.key)}
      <li class={{ muted: !option.leads }}>
        {#if oncorrect}
          <button class="option" title={meaning(option)} onclick={() => oncorrect(option.key)}>
            {@render cells(option, index)}
          </button>
        {:else}
          <div class="option">{@render cells(option, index)}</div>
        {/if}
      </li>
    {/each}
  </ul>
  {#if foldable}
    <button class="fold muted" aria-expanded={unfolded} onclick={() => (unfolded = !unfolded)}>
      {unfolded ? 'Show fewer' : `Show ${verdict.options.length - kept} more`}
    </button>
  {/if}
</article>

<style>
  article {
    padding: 0.625rem 0.875rem;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--surface-raised);
    box-shadow: var(--shadow);
  }
  header {
    display: flex;
    align-items: baseline;
    justify-content: space-between;
    gap: var(--space-3);
    margin-bottom: 0.375rem;
  }
  strong {
    flex: none;
    max-width: 45%;
    color: var(--accent-text);
    font-weight: 600;
  }
  h3 {
    overflow-wrap: anywhere;
  }
  ul {
    display: grid;
    margin-inline: -0.375rem;
  }
  .option {
    width: 100%;
    padding: 0.0625rem 0.375rem;
    display: grid;
    grid-template-columns: minmax(0, 5fr) minmax(0, 3fr) 2.5rem;
    align-items: center;
    gap: var(--space-2);
  }
  button {
    border: 0;
    background: none;
    text-align: start;
    cursor: pointer;
  }
  button.option {
    border-radius: 0.3125rem;
  }
  button.option:hover {
    background: var(--hover);
    color: var(--text);
  }
  .mark {
    display: flex;
    align-items: center;
    height: 1.5em;
    color: var(--bar-muted);
  }
  .on,
  button:hover .mark {
    color: var(--accent-text);
  }
  .label {
    display: flex;
    gap: 0.375rem;
    overflow-wrap: anywhere;
  }
  .level {
    flex: none;
    min-width: 1ch;
  }
  .chance {
    text-align: end;
  }
  .fold {
    margin-top: 0.125rem;
    padding: 0;
    border-radius: 2px;
    font-size: var(--text-xs);
  }
  .fold:hover {
    color: var(--text);
    text-decoration: underline;
  }
</style>
