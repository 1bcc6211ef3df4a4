<!-- A question's options, or a scale's levels. -->
<script lang="ts">
  import ClipboardList from '@lucide/svelte/icons/clipboard-list';
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../components/Button.svelte';
  import Menu from '../components/Menu.svelte';
  import { capitalize } from '../lib/format';
  import { toast } from '../state/toasts.svelte';
  import Grip from './Grip.svelte';
  import { type Listed, readList } from './lists';
  import { copyOption, type FormOption, type Kind, KINDS, newOption } from './model';
  import PasteDialog from './PasteDialog.svelte';
  import { Rows } from './rows.svelte';
  import TextBox from './TextBox.svelte';

  interface Props {
    options: FormOption[];
    type: Exclude<Kind, 'noul'>;
    /** The keys of the options that a warning is about. */
    flagged: string[];
  }

  const EXAMPLES = {
    choice: ['Billing', 'Technical help'],
    multi: ['Price', 'Delivery'],
    score: ['Calm', 'Furious'],
  };

  let { options = $bindable(), type, flagged }: Props = $props();
  const rows = new Rows(() => options, copyOption);
  const item = $derived(KINDS[type].item);
  let pasting = $state(false);

  const isEmpty = ({ label, description }: FormOption): boolean => !label.text && !description.text;

  function next(at: number): void {
    const following = options[at + 1];
    if (following && isEmpty(following)) void rows.focus(at + 1);
    else rows.insert(at + 1, newOption());
  }

  /** The list goes after the first `at` rows, and empty rows make way for it. */
  function add(listed: Listed[], at: number): void {
    const { most } = KINDS.choice;
    if (listed.length > most) {
      return toast(`That list has ${listed.length} lines, and ${most} is the most.`, {
        failure: true,
      });
    }
    const added = listed.map(({ label, description }) =>
      type === 'score' && description
        ? newOption(`${label}: ${description}`)
        : newOption(label, description),
    );
    const before = options.slice(0, at).filter((option) => !isEmpty(option));
    const after = options.slice(at).filter((option) => !isEmpty(option));
    options = [...before, ...added, ...after];
    void rows.focus(before.length + added.length - 1);
  }

  function paste(event: ClipboardEvent, at: number): void {
    const text = event.clipboardData?.getData('text/plain').trim() ?? '';
    if (!/[\n\r\t]/.test(text)) return;
    event.preventDefault();
    add(readList(text), at + 1);
  }
</script>

<div>
  <p class="caption muted">{type === 'score' ? 'Levels, from lowest to highest' : 'Options'}</p>
  <ul bind:this={rows.root}>
    {#each options as option, at (option.key)}
      {const name = $derived(`${item} ${at + 1}`)}
      {const example = $derived(options.every(isEmpty) && EXAMPLES[type][at])}
      <li>
        <Grip what={name} move={(by) => rows.move(at, by)} />
        <div class={['boxes', { described: type !== 'score' }]}>
          <TextBox
            label={capitalize(name)}
            placeholder={example ? `e.g. ${example}` : capitalize(name)}
            flagged={flagged.includes(option.key)}
            bind:value={option.label.text}
            onenter={() => next(at)}
            onpaste={(event) => paste(event, at)}
          />
          {#if type !== 'score'}
            <TextBox
              label="Description of {name}"
              placeholder="What it covers (optional)"
              flagged={flagged.includes(option.key)}
              bind:value={option.description.text}
              onenter={() => next(at)}
            />
          {/if}
        </div>
        <Menu label="More for {name}" items={rows.menu(option, at)} />
      </li>
    {/each}
  </ul>
  <div class="add">
    <Button variant="ghost" data-add onclick={() => rows.insert(options.length, newOption())}>
      <Plus size={14} aria-hidden="true" />Add {item}
    </Button>
    <Button variant="ghost" onclick={() => (pasting = true)}>
      <ClipboardList size={14} aria-hidden="true" />Paste a list
    </Button>
  </div>
  <p class="visually-hidden" aria-live="polite">{rows.announcement}</p>
</div>

{#if pasting}
  <PasteDialog
    {item}
    onadd={(listed) => add(listed, options.length)}
    onclose={() => (pasting = false)}
  />
{/if}

<style>
  .caption {
    margin: 0 0 var(--space-1) 1.75rem;
    font-size: var(--text-xs);
  }
  ul {
    display: grid;
    gap: var(--space-1);
  }
  li {
    display: flex;
    align-items: flex-start;
    gap: var(--space-1);
  }
  .boxes {
    display: grid;
    flex: 1;
    gap: var(--space-1);
    min-width: 0;
  }
  .described {
    grid-template-columns: minmax(0, 2fr) minmax(0, 3fr);
  }
  .add {
    display: flex;
    flex-wrap: wrap;
    margin: var(--space-1) 0 0 var(--space-5);
  }
</style>
