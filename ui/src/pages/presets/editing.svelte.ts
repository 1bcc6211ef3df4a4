import type { PresetSummary } from '../../api/types';
import { changed, type Click, correct } from '../../questions/correction';
import { type FormQuestion, isBlank, problemOf, wireQuestions } from '../../questions/model';
import { newKey, slugFrom } from '../../questions/names';
import type { ServerState } from '../../state/server.svelte';
import { attempt, toast } from '../../state/toasts.svelte';
import { exampleFor } from '../playground/examples';
import { type Content, toMembers } from './content';
import { type Form, keepDraft, keepSamples, readDraft, readSamples } from './drafts';
import { History } from './history.svelte';
import { addPreset, savePreset } from './store';

export interface Sample {
  key: string;
  text: string;
}

/** Equal for two forms unless one holds work that the other lacks. */
function fingerprint(form: Form): string {
  const unfinished = form.questions.filter((question) => problemOf(question) && !isBlank(question));
  return `${toMembers(form)}${JSON.stringify([unfinished, form.brokenJson])}`;
}

/** One preset in the editor: its form, what was last saved, its samples and its undo history. */
export class Editing {
  slot: string;
  form: Form;
  samples: Sample[];
  readonly history: History;
  /** The text box that the next change comes from, if it is typed. */
  typingIn: unknown;
  #saved: Form;
  /** The `modified_at` of `#saved`, and of the version that the unsaved changes started from. */
  #version: string | undefined;
  #base: string | undefined;
  #corrections: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: ServerState,
    slot: string,
    saved: Content,
  ) {
    const draft = readDraft(server.drafts, slot);
    const version = server.presets.find(({ name }) => name === slot)?.modified_at ?? undefined;
    const texts = readSamples(server.drafts, slot) ?? [exampleFor(slot, 'text') ?? ''];
    this.slot = $state(slot);
    this.form = $state(draft?.form ?? structuredClone(saved));
    this.samples = $state(texts.map((text) => ({ key: newKey(), text })));
    this.history = new History(JSON.stringify(this.form));
    this.#saved = $state.raw(saved);
    this.#version = $state(version);
    this.#base = $state(draft ? draft.base : version);
  }

  get preset(): PresetSummary | undefined {
    return this.server.presets.find(({ name }) => name === this.slot);
  }

  /** Whether saving replaces a preset. If not, it adds one. */
  get isOwn(): boolean {
    return this.preset?.builtin === false;
  }

  readonly #savedPrint = $derived.by(() => fingerprint(this.#saved));
  readonly changed = $derived.by(() => fingerprint(this.form) !== this.#savedPrint);

  /** Whether a different version was saved elsewhere while this one had changes. */
  get overtaken(): boolean {
    return this.changed && this.#base !== this.#version;
  }

  get isComplete(): boolean {
    const { title, questions, brokenJson } = this.form;
    const begun = questions.filter((question) => !isBlank(question));
    const ready = begun.length > 0 && !begun.some(problemOf);
    return ready && title.trim() !== '' && brokenJson === undefined;
  }

  /** Call it after every change of the form or the samples. */
  remember(): void {
    this.history.record(JSON.stringify(this.form), this.typingIn);
    this.typingIn = undefined;
    if (!this.changed) this.#base = this.#version;
    const texts = this.samples.map(({ text }) => text).filter((text) => text.trim());
    const untouched = texts.length === 1 && texts[0] === exampleFor(this.slot, 'text');
    keepSamples(this.server.drafts, this.slot, untouched ? undefined : texts);
    // Without a draft to list, a new preset's samples could not be found again.
    const worthKeeping = this.changed || (!this.preset && texts.length > 0);
    const draft = { form: this.form, base: this.#base };
    keepDraft(this.server.drafts, this.slot, worthKeeping ? draft : undefined);
  }

  undo(): void {
    this.form = JSON.parse(this.history.undo());
  }

  redo(): void {
    this.form = JSON.parse(this.history.redo());
  }

  discardChanges(): void {
    this.form = structuredClone(this.#saved);
  }

  /** Takes in the server's version. It replaces the form unless that has changes of its own. */
  receive(saved: Content, version: string | undefined): void {
    const [same, follow] = [fingerprint(saved) === this.#savedPrint, !this.changed];
    if (follow || (same && !this.overtaken)) this.#base = version;
    this.#version = version;
    if (same) return;
    this.#saved = saved;
    if (follow) this.discardChanges();
  }

  /** Makes an example of a sample's right answer. `key` is the question's. */
  correct(key: string, click: Click): void {
    this.#change(key, 'Could not add the example', (question) => {
      const { said, undo } = correct(question, click);
      const run = (): void => this.#change(key, 'Could not undo', (it) => void undo(it));
      return (saved) =>
        toast(`${said}${saved ? ', and saved' : '. Save the preset to keep it.'}`, {
          action: { label: 'Undo', run },
        });
    });
  }

  /** One at a time. It is saved at once, unless that would save the user's other changes too. */
  #change(
    key: string,
    failure: string,
    edit: (question: FormQuestion) => ((saved: boolean) => void) | undefined,
  ): void {
    const work = async (): Promise<void> => {
      const question = this.form.questions.find((each) => each.key === key);
      if (!question) throw changed();
      const saves = this.isOwn && !this.changed && this.isComplete;
      const report = edit(question);
      this.remember();
      if (saves && this.changed) await this.save();
      report?.(saves);
    };
    this.#corrections = this.#corrections.then(() => attempt(failure, work));
  }

  /** Afterwards `slot` is the preset's name. */
  async save(): Promise<void> {
    const { api, drafts } = this.server;
    const sent: Form = $state.snapshot(this.form);
    const typedTitle = sent.title;
    let name = this.slot;
    if (this.isOwn) await savePreset(api, name, sent);
    else ({ name, title: sent.title } = await addPreset(api, slugFrom(sent.title), sent));

    const ids = Object.fromEntries(
      wireQuestions(sent.questions).map((it) => [it.question.key, it.id]),
    );
    const settle = (form: Form): Form => {
      for (const question of form.questions) question.id ??= ids[question.key];
      if (form.title === typedTitle) form.title = sent.title;
      return form;
    };
    this.history.rewrite((snapshot) => JSON.stringify(settle(JSON.parse(snapshot))));
    settle(this.form);
    [this.#saved, this.#base] = [settle(sent), this.#version];
    if (name !== this.slot) {
      keepDraft(drafts, this.slot, undefined);
      keepSamples(drafts, this.slot, undefined);
      this.slot = name;
    }
    // The editor may have been left while the request was out.
    this.remember();
  }
}
