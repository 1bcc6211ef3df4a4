<!-- A row of a Section: what Gavel keeps of the user's texts, and the button that erases it all. -->
<script lang="ts">
  import { eraseSavedTexts } from '../../api/sheets';
  import Button from '../../components/Button.svelte';
  import Dialog from '../../components/Dialog.svelte';
  import Row from '../../components/Row.svelte';
  import { shortName } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { toast } from '../../state/toasts.svelte';

  const server = useServer();
  const learner = $derived(
    server.models.find((model) => model.reads_examples && model.details.parent_model),
  );
  let asking = $state(false);

  async function run(): Promise<void> {
    await eraseSavedTexts(server.api);
    toast('All saved texts were erased');
  }
</script>

<Row
  title="Saved texts"
  text="A sheet’s rows stay on this computer, readable only by you, until you delete it or leave it unused for 30 days. What other programs ask Gavel is never saved."
>
  <Button onclick={() => (asking = true)}>Erase all saved texts…</Button>
</Row>

{#if asking}
  <Dialog
    title="Erase all saved texts?"
    action={{ label: 'Erase', run, danger: true }}
    onclose={() => (asking = false)}
  >
    <p>This erases, for good:</p>
    <ul>
      <li>every sheet, with its answers and labels</li>
      <li>what you typed in the playground, sample texts, and unsaved changes to presets</li>
      <li>the labelled texts that taught models keep</li>
    </ul>
    {#if learner}
      <p>
        A model such as {shortName(learner.name)} answers from its labelled texts, so this undoes any
        teaching that it had.
      </p>
    {/if}
    <p class="muted">
      Your own files and models stay, and so do saved presets with their examples. So do drafts
      typed in another browser without the owner’s link, unless it has Gavel open now.
    </p>
  </Dialog>
{/if}

<style>
  ul {
    padding-inline-start: var(--space-5);
    list-style: disc;
  }
</style>
