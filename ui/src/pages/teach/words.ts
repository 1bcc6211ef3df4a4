// Figures and guesses that the Check, Review and Teach tabs share.
import type { Sheet, SheetQuestion } from '../../api/sheets';
import { nameForFolder } from '../models/names';

/** A model that reads no examples needs as many labels, and any estimate from fewer is noise. */
export const FEWEST_TO_FIT = 10;

const LABEL_WORDS = ['label', 'labels', 'correct', 'expected', 'true', 'actual'];

export function hasLabels(sheet: Sheet): boolean {
  return Object.values(sheet.labelled).some((count) => count > 0);
}

const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, '');

/** The column whose name says that it holds this question's right answers. */
export function suggestLabelColumn(question: string, columns: string[]): string | undefined {
  const named = (name: string): string | undefined =>
    columns.find((column) => plain(column) === plain(name));
  const names = LABEL_WORDS.flatMap((word) => [question + word, word + question]);
  // Beside a confidence column, the bare name holds Gavel's own earlier answers.
  if (!named(`${question}_confidence`)) names.push(question);
  return names.map(named).find(Boolean);
}

/** For each question, the column that its name or else its first cells show to hold the labels. */
export function suggestLabelColumns(
  { columns, preview }: Pick<Sheet, 'columns' | 'preview'>,
  questions: Pick<SheetQuestion, 'id' | 'type' | 'options'>[],
  unread: string[],
): (string | undefined)[] {
  const named = questions.map(({ id }) => suggestLabelColumn(id, unread));
  const isExported = (name: string): boolean => columns.includes(`${name}_confidence`);
  const free = unread.filter((name) => !named.includes(name) && !isExported(name));
  const open = questions.filter((_, at) => !named[at]);
  const fits = (name: string, { type, options }: (typeof questions)[number]): boolean => {
    const saysLabel = LABEL_WORDS.includes(plain(name));
    if (saysLabel && questions.length === 1) return true;
    const cells = preview.map((row) => row[columns.indexOf(name)] ?? '').filter(plain);
    const known = cells.filter((cell) =>
      [cell, ...cell.split(/[,;]/)].some((part) => options.map(plain).includes(plain(part))),
    );
    // Any column may hold yes and no.
    return known.length > cells.length / 2 && (saysLabel || type !== 'noul');
  };
  const isOnlyFor = (name: string, question: (typeof questions)[number]): boolean =>
    open.every((other) => fits(name, other) === (other === question));
  return questions.map((it, at) => named[at] ?? free.find((name) => isOnlyFor(name, it)));
}

/** A valid model name that is none of `taken`. */
export function suggestName(subject: string, taken: string[]): string {
  const stem = `${nameForFolder(subject).slice(0, 60)}-taught`;
  let name = stem;
  for (let copy = 2; taken.includes(name); copy += 1) name = `${stem}-${copy}`;
  return name;
}
