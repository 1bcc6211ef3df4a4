<script lang="ts">
  import Switch from '../components/Switch.svelte';
  import { CLEAN_LABEL } from './presets';

  let { checked, onchange }: { checked: boolean; onchange: (on: boolean) => void } = $props();
</script>

<label class="muted"><Switch label={CLEAN_LABEL} {checked} {onchange} />{CLEAN_LABEL}</label>

<style>
  label {
    display: inline-flex;
    align-items: center;
    gap: var(--space-2);
    font-size: var(--text-xs);
    cursor: pointer;
  }
</style>
