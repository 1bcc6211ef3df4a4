<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';

  interface Props {
    label: string;
    /** For when the label stands beside it already. */
    hideLabel?: boolean;
    disabled?: boolean;
    value: string;
    options: { value: string; label: string }[];
  }

  let { label, hideLabel, disabled, value = $bindable(), options }: Props = $props();
  const chosen = $derived(options.find((option) => option.value === value));
</script>

<!-- The system's own list, laid invisibly over a control that looks the same everywhere. -->
<div class="select">
  {#if !hideLabel}<span class="muted" aria-hidden="true">{label}</span>{/if}
  <span class="value truncate" dir="auto" aria-hidden="true">{chosen?.label}</span>
  <ChevronDown size={14} color="var(--text-muted)" aria-hidden="true" />
  <select bind:value {disabled} aria-label={label}>
    {#each options as option (option.value)}
      <option value={option.value}>{option.label}</option>
    {/each}
  </select>
</div>

<style>
  .select {
    position: relative;
    display: inline-flex;
    align-items: center;
    gap: 0.375rem;
    min-width: 0;
    max-width: min(17rem, 100%);
    height: var(--control);
    padding: 0 var(--space-2) 0 0.625rem;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius-sm);
    background: var(--surface-raised);
    box-shadow: var(--shadow);
  }
  .select:hover {
    background: var(--canvas);
  }
  .select:has(:focus-visible) {
    outline: 2px solid var(--bar);
    outline-offset: 1px;
  }
  .select:has(:disabled) {
    background: var(--canvas);
    color: var(--text-muted);
    pointer-events: none;
  }
  .value {
    font-weight: 500;
  }
  select {
    position: absolute;
    inset: 0;
    width: 100%;
    background: var(--surface-raised);
    opacity: 0;
    cursor: pointer;
    appearance: none;
  }
</style>
