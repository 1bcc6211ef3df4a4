import { describeAnswer } from '../../answers/describe';
import type { Answer, Decision } from '../../api/types';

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
