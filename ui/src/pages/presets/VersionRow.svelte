<script lang="ts">
  import Button from '../../components/Button.svelte';
  import { countOf } from '../../lib/format';
  import { presetTitle } from '../../questions/presets';
  import { describeChanges } from './changes';
  import type { Version } from './store';

  let { version, verb, restore }: { version: Version; verb: string; restore: () => void } =
    $props();
  const when = $derived(
    new Date(version.deleted_at).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'medium' }),
  );
  const changes = $derived(describeChanges(version));
</script>

<div class="row">
  <div class="words">
    <p class="title truncate">
      <bdi>{presetTitle(version)}</bdi> <code class="muted">{version.name}</code>
    </p>
    {#if changes}<p>{changes}</p>{/if}
    <p class="muted">
      {verb}
      {when} · {countOf(version.questions.length, 'question')}{#if version.examples > 0}, {countOf(
          version.examples,
          'example',
        )}{/if}
    </p>
  </div>
  <Button aria-label="Restore {presetTitle(version)}, {when}" onclick={restore}>Restore</Button>
</div>

<style>
  .row {
    display: flex;
    align-items: center;
    gap: var(--space-3);
  }
  .words {
    flex: 1;
    min-width: 0;
  }
  .title {
    font-weight: 500;
  }
</style>
