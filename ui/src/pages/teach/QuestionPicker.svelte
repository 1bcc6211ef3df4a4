<script lang="ts">
  import { MediaQuery } from 'svelte/reactivity';
  import type { SheetQuestion } from '../../api/sheets';
  import Segmented from '../../components/Segmented.svelte';
  import Select from '../../components/Select.svelte';
  import { asWords } from '../../lib/format';
  import { chosen } from './chosen.svelte';

  /** Of all the names together: what fits on one line of the smallest window. */
  const MOST_LETTERS = 52;

  let { questions, current }: { questions: SheetQuestion[]; current: string } = $props();
  const options = $derived(questions.map(({ id }) => ({ value: id, label: asWords(id) })));
  const wide = new MediaQuery('min-width: 40rem');
  const fits = $derived(
    wide.current &&
      options.length <= 5 &&
      options.map(({ label }) => label).join('').length <= MOST_LETTERS,
  );
  const choose = (id: string): void => void (chosen.question = id);
</script>

{#if fits}
  <Segmented label="Question" {options} bind:value={() => current, choose} />
{:else}
  <Select label="Question" {options} bind:value={() => current, choose} />
{/if}
