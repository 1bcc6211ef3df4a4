<script lang="ts">
  import CopyButton from '../../components/CopyButton.svelte';
  import Notice from '../../components/Notice.svelte';
  import Section from '../../components/Section.svelte';
  import Segmented from '../../components/Segmented.svelte';
  import { shortName } from '../../lib/format';
  import Code from '../../snippets/Code.svelte';
  import { targetOf } from '../../snippets/target';
  import { useServer } from '../../state/server.svelte';
  import { RECIPES } from './recipes';
  import { HIDDEN_KEY } from './words';

  const OPTIONS = RECIPES.map(({ label }) => ({ value: label, label }));

  let { showsKey }: { showsKey: boolean } = $props();
  let chosen = $state(RECIPES[0].label);
  const server = useServer();
  const recipe = $derived(RECIPES.find(({ label }) => label === chosen) ?? RECIPES[0]);
  const model = $derived(shortName(server.defaultModel?.name ?? ''));
  const target = $derived(targetOf(server));
  const onScreen = $derived(target.key && !showsKey ? { ...target, key: HIDDEN_KEY } : target);
</script>

<Section title="Recipes" text="For your own questions, use “Copy as” in the Playground.">
  <div class="recipe">
    <div class="choice">
      <Segmented label="Recipe" options={OPTIONS} bind:value={chosen} />
      <CopyButton text={recipe.code(target, model)} what="the recipe" />
    </div>
    {#if !model}
      <Notice tone="warning" title="These need a model">
        <p><a href="#/models">Get one under Models</a>, and they work as they are.</p>
      </Notice>
    {/if}
    <p class="muted">
      {recipe.steps}
      {#if recipe.needsCommand && !target.command}
        In place of “gavel”, give the full path of that command on your computer.
      {/if}
    </p>
    <Code label="Code for {recipe.label}" code={recipe.code(onScreen, model)} />
  </div>
</Section>

<style>
  .recipe {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-3);
  }
  .choice {
    display: flex;
    align-items: start;
    justify-content: space-between;
    gap: var(--space-2);
  }
  .choice > :global([role='radiogroup']) {
    flex-wrap: wrap;
  }
</style>
