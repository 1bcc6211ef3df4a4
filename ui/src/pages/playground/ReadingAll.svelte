<!-- Shows that a long text is being read whole. The server does not say how far it has come. -->
<script lang="ts">
  import Bar from '../../components/Bar.svelte';
  import Button from '../../components/Button.svelte';

  let { stop }: { stop: () => void } = $props();
  let seconds = $state(0);

  $effect(() => {
    const timer = setInterval(() => seconds++, 1000);
    return () => clearInterval(timer);
  });
</script>

<div class="reading">
  <div class="progress">
    <p class="muted figures">Reading it all, a passage at a time… {seconds} s</p>
    <Bar label="Reading it all" />
  </div>
  <Button onclick={stop}>Stop</Button>
</div>

<style>
  .reading {
    display: flex;
    align-items: center;
    gap: var(--space-3);
    padding-inline: 2px;
  }
  .progress {
    display: grid;
    flex: 1;
    gap: var(--space-1);
    font-size: var(--text-xs);
  }
</style>
