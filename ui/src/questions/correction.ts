// A click on the right answer, as an example of the question.
import { listAnswers } from '../answers/describe';
import type { Answer } from '../api/types';
import { asWords } from '../lib/format';
import { exampleOf, NO, withAnswer, YES } from './examples';
import { invalid } from './json';
import { type FormQuestion, labelOf, sentOptions } from './model';
import { quote } from './warnings';

export interface Click {
  /** What was answered, as compact JSON. */
  state: string;
  answer: Answer;
  /** As the answer names it: an option's label, a level's number, `true` or `false`. */
  option: string;
}

export interface Correction {
  /** What happened, in a sentence. */
  said: string;
  /** Takes it back from this question, which may have been saved and read again since. */
  undo: (question: FormQuestion) => void;
}

/** An option that an example can have as its answer. */
export interface Pickable {
  key: string;
  /** As an answer names it. Unlike the key, it outlasts a save. */
  name: string;
  label: string;
}

export function pickables(question: FormQuestion): Pickable[] {
  if (question.type === 'noul') {
    return [
      { key: YES, name: YES, label: 'Yes' },
      { key: NO, name: NO, label: 'No' },
    ];
  }
  return sentOptions(question).map((option, at) => {
    const label = labelOf(option);
    const name = question.type === 'score' ? String(at) : label;
    return { key: option.key, name, label: asWords(label) };
  });
}

export function correct(question: FormQuestion, { state, answer, option }: Click): Correction {
  const known = exampleOf(question.examples, state);
  const all = pickables(question);
  const before = known && all.filter(({ key }) => known.answer.includes(key)).map((it) => it.name);
  let names = [option];
  if (answer.type === 'multi') {
    // The earlier clicks count, whether or not the model has followed them.
    const others = (before ?? answer.choices).filter((name) => name !== option);
    names = answer.choices.includes(option) ? others : [...others, option];
  }
  if (answer.type !== question.type) throw changed();
  const labels = setAnswer(question, state, names).map(({ label }) => label);
  return {
    said: `${known ? 'Changed this example to' : 'Added as an example of'} ${quote(listAnswers(labels))}`,
    undo: (later) => void setAnswer(later, state, before),
  };
}

function setAnswer(question: FormQuestion, state: string, names?: string[]): Pickable[] {
  const picked = pickables(question).filter(({ name }) => names?.includes(name));
  if (names && picked.length < names.length) throw changed();
  question.examples = withAnswer(question.examples, state, names && picked.map(({ key }) => key));
  return picked;
}

export function changed(): Error {
  return invalid('The question has changed since it was answered.');
}
