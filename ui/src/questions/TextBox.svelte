<!-- A text box that grows with its text, up to seven lines. -->
<script lang="ts">
  import type { HTMLTextareaAttributes } from 'svelte/elements';

  interface Props extends Omit<HTMLTextareaAttributes, 'value'> {
    label: string;
    value: string;
    flagged?: boolean;
    /** Whether the model leaves it out. */
    ignored?: boolean;
    /** Enter calls this, and only Shift+Enter starts a new line. */
    onenter?: () => void;
  }

  let {
    label,
    value = $bindable(),
    flagged = false,
    ignored = false,
    onenter,
    ...rest
  }: Props = $props();

  function enter(event: KeyboardEvent): void {
    // Enter also confirms a word in a Japanese or Chinese input method. WebKit reports that as 229.
    const composing = event.isComposing || event.keyCode === 229;
    if (!onenter || event.key !== 'Enter' || event.shiftKey || composing) return;
    event.preventDefault();
    onenter();
  }
</script>

<div data-text={value || rest.placeholder}>
  <textarea
    class={['input', { flagged, ignored }]}
    rows="1"
    dir="auto"
    aria-label={label}
    onkeydown={enter}
    {...rest}
    bind:value></textarea>
</div>

<style>
  div {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    min-width: 0;
  }
  /* An unseen copy of the text gives the height. WebKitGTK has no `field-sizing`. */
  div::after {
    content: attr(data-text) ' ';
    max-height: 9.375rem;
    padding: var(--space-1) 0.625rem;
    overflow: hidden;
    border: 1px solid;
    visibility: hidden;
    white-space: pre-wrap;
  }
  div::after,
  textarea {
    grid-area: 1 / 1;
    overflow-wrap: anywhere;
    line-height: 1.25rem;
  }
  textarea {
    resize: none;
  }
  textarea::placeholder {
    font-weight: 400;
  }
  .ignored {
    border-style: dashed;
    background: none;
    color: var(--text-muted);
  }
  .flagged {
    border-color: var(--warning);
  }
</style>
