// Figures and guesses that the Check, Review and Teach tabs share.
import type { Sheet } from '../../api/sheets';
import { nameForFolder } from '../models/names';

/** A model that reads no examples needs as many labels, and any estimate from fewer is noise. */
export const FEWEST_TO_FIT = 10;

const LABEL_WORDS = ['label', 'labels', 'correct', 'expected', 'true', 'actual'];

export function hasLabels(sheet: Sheet): boolean {
  return Object.values(sheet.labelled).some((count) => count > 0);
}

/** The column whose name says that it holds this question's right answers. */
export function suggestLabelColumn(question: string, columns: string[]): string | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, '');
  const named = (name: string): string | undefined =>
    columns.find((column) => plain(column) === plain(name));
  const names = LABEL_WORDS.flatMap((word) => [question + word, word + question]);
  // Beside a confidence column, the bare name holds Gavel's own earlier answers.
  if (!named(`${question}_confidence`)) names.push(question);
  return names.map(named).find(Boolean);
}

/** A valid model name that is none of `taken`. */
export function suggestName(subject: string, taken: string[]): string {
  const stem = `${nameForFolder(subject).slice(0, 60)}-taught`;
  let name = stem;
  for (let copy = 2; taken.includes(name); copy += 1) name = `${stem}-${copy}`;
  return name;
}
