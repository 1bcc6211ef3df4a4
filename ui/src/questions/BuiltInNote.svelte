<!-- Where a built-in preset's examples come from, and how far to trust it. -->
<script lang="ts">
  import type { Preset } from '../api/types';
  import { countExamples, describeTest } from './presets';

  let { preset }: { preset?: Preset } = $props();
</script>

{#if preset?.builtin && countExamples(preset.questions) > 0}
  <p class="muted">
    Its examples are model-labelled: an AI gave their answers, not a person.
    {#if preset.tested}{describeTest(preset.tested)}{/if}
  </p>
{/if}

<style>
  p {
    font-size: var(--text-xs);
  }
</style>
