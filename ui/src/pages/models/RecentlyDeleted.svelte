<script lang="ts">
  import Button from '../../components/Button.svelte';
  import ErrorNotice from '../../components/ErrorNotice.svelte';
  import Section from '../../components/Section.svelte';
  import { shortName } from '../../lib/format';
  import { useServer } from '../../state/server.svelte';
  import { attempt, toast } from '../../state/toasts.svelte';
  import { type Deleted, listDeleted, restoreModel } from './api';
  import { Fetched } from '../../state/fetched.svelte';
  import Row from '../../components/Row.svelte';

  const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

  const server = useServer();
  const deleted = new Fetched(
    () => listDeleted(server.api),
    () => server.changes('models'),
  );

  function describe({ parent_model, deleted_at, restorable }: Deleted): string {
    const parent = parent_model && shortName(parent_model);
    return [
      parent && `Made from ${parent}`,
      WHEN.format(Date.parse(deleted_at)),
      !restorable && `Its files are gone. Get ${parent || 'the original'} again to restore it.`,
    ]
      .filter(Boolean)
      .join(' · ');
  }

  async function restore(model: Deleted): Promise<void> {
    const name = shortName(model.name);
    if (
      await attempt(`Could not restore ${name}`, () =>
        restoreModel(server.api, model.name, model.deleted_at),
      )
    ) {
      toast(`Restored ${name}`);
    }
  }
</script>

{#if deleted.error}
  <ErrorNotice
    title="Could not list deleted models"
    error={deleted.error}
    retry={deleted.refresh}
  />
{:else if deleted.value?.length}
  <Section
    title="Recently deleted"
    text="These can be restored for 30 days, while their files are here."
  >
    {#each deleted.value as model (model.name + model.deleted_at)}
      <Row title={shortName(model.name)} text={describe(model)}>
        <Button disabled={!model.restorable} onclick={() => restore(model)}>
          {server.models.some(({ name }) => name === model.name)
            ? 'Restore this version'
            : 'Restore'}
        </Button>
      </Row>
    {/each}
  </Section>
{/if}
