// Where a corrected answer goes: into the draft's own questions, or into a preset.
import type { Api } from '../../api/client';
import { changed, type Click, correct } from '../../questions/correction';
import { type FormQuestion, toWire, wireQuestions } from '../../questions/model';
import { presetTitle } from '../../questions/presets';
import { attempt, toast } from '../../state/toasts.svelte';
import { type Content, requireComplete } from '../presets/content';
import { addPreset, deletePreset, loadPreset, savePreset } from '../presets/store';
import type { Draft } from './draft.svelte';

let queue: Promise<unknown> = Promise.resolve();

/** One at a time, or two quick clicks would each save the preset without the other. */
function inTurn(failure: string, work: () => unknown): Promise<unknown> {
  return (queue = queue.then(() => attempt(failure, work)));
}

function offerUndo(said: string, undo: () => unknown): void {
  toast(said, { action: { label: 'Undo', run: () => inTurn('Could not undo', undo) } });
}

function find(questions: FormQuestion[], id: string): FormQuestion {
  const found = wireQuestions(questions).find((wire) => wire.id === id);
  if (!found) throw changed();
  return found.question;
}

export function correctAnswer(api: Api, draft: Draft, id: string, click: Click): Promise<unknown> {
  return inTurn('Could not add the example', async () => {
    if (!draft.own) return correctPreset(api, draft, id, click);
    const question = find(draft.questions, id);
    const { said, undo } = correct(question, click);
    offerUndo(said, () => undo(question));
  });
}

async function correctPreset(api: Api, draft: Draft, id: string, click: Click): Promise<void> {
  const preset = draft.presetAmong(await api.presets());
  if (!preset) throw changed();
  const content = await loadWhole(api, preset.name);
  const original = preset.builtin ? toWire(content.questions) : undefined;
  const { said, undo } = correct(find(content.questions, id), click);

  let { name } = preset;
  if (preset.builtin) {
    const copy = { name: `my-${name}` };
    const added = await addPreset(api, copy.name, { ...content, title: presetTitle(copy) });
    [name, content.title] = [added.name, added.title];
    draft.moveTo(name);
  } else await savePreset(api, name, content);

  const where = preset.builtin
    ? `, in your own copy, “${content.title}”`
    : `, in “${content.title}”`;
  offerUndo(said + where, async () => {
    const now = await loadWhole(api, name);
    undo(find(now.questions, id));
    if (toWire(now.questions) !== original) return savePreset(api, name, now);
    if (draft.preset === name) draft.moveTo(preset.name);
    await deletePreset(api, name);
  });
}

async function loadWhole(api: Api, name: string): Promise<Content> {
  const content = await loadPreset(api, name);
  requireComplete(content.questions);
  return content;
}
