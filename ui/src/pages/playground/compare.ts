import { describeAnswer } from '../../answers/describe';
import type { Answer, Decision, Model } from '../../api/types';

function favourite(answer: Answer): string | undefined {
  if (answer.type === 'multi') return JSON.stringify(answer.choices);
  return describeAnswer(answer).options.find((option) => option.leads)?.key;
}

/** The ids of the questions on which two models favour different answers. */
export function disagreements(first: Decision['answers'], second: Decision['answers']): string[] {
  const theirs = new Map(Object.entries(second).map(([id, answer]) => [id, favourite(answer)]));
  return Object.entries(first)
    .filter(([id, answer]) => theirs.has(id) && theirs.get(id) !== favourite(answer))
    .map(([id]) => id);
}

/** The model to compare with at first: one made for this kind of input, and no copy of `model`. */
export function firstRival(
  models: Model[],
  model: string,
  hasPictures: boolean,
): string | undefined {
  const digest = models.find(({ name }) => name === model)?.digest;
  const others = models.filter(({ name }) => name !== model);
  const suited = others.filter(({ max_images }) => max_images > 0 === hasPictures);
  return (suited.find((it) => it.digest !== digest) ?? suited[0] ?? others[0])?.name;
}
