<script lang="ts" generics="Value extends string">
  interface Props {
    label: string;
    value: Value;
    options: { value: Value; label: string }[];
  }

  let { label, value = $bindable(), options }: Props = $props();
  const name = $props.id();
</script>

<div role="radiogroup" aria-label={label}>
  {#each options as option (option.value)}
    <label class={{ chosen: option.value === value }}>
      <input class="visually-hidden" type="radio" {name} value={option.value} bind:group={value} />
      {option.label}
    </label>
  {/each}
</div>

<style>
  div {
    display: inline-flex;
    flex-wrap: wrap;
    padding: 2px;
    border-radius: var(--radius-sm);
    background: var(--hover);
  }
  label {
    position: relative;
    padding: 0.125rem 0.625rem;
    border-radius: calc(var(--radius-sm) - 2px);
    color: var(--text-muted);
    font-weight: 500;
    cursor: pointer;
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--bar);
  }
  .chosen {
    background: var(--surface-raised);
    box-shadow:
      0 0 0 1px var(--border-strong),
      var(--shadow);
    color: var(--text);
  }
</style>
