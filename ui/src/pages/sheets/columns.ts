import type { SheetQuestion, SheetRun } from '../../api/sheets';
import { asWords } from '../../lib/format';

/** A wide sheet's other columns are in a row's detail, where they slow no scroll. */
const MOST_OTHERS = 24;
const WIDTHS: Record<string, string> = { noul: '7.5rem', multi: '13rem' };

export type Column = { title: string; sort: string; width: string } & (
  { shows: 'cell'; cell: number } | { shows: 'answer' | 'confidence'; question: SheetQuestion }
);

/** The table's columns: what the model read, then its answers, then the rest. */
export function tableColumns(names: string[], run: SheetRun): Column[] {
  const cells = names.map((title, cell): Column => {
    const width = run.columns.includes(title) ? 'minmax(21rem, 1fr)' : '9rem';
    return { shows: 'cell', title, cell, sort: `column:${cell}`, width };
  });
  const answers = run.questions.flatMap((question): Column[] => {
    const [id, title] = [question.id, asWords(question.id)];
    const width = WIDTHS[question.type] ?? '9.5rem';
    return [
      { shows: 'answer', question, title, sort: `answer:${id}`, width },
      { shows: 'confidence', question, title: 'Sure', sort: `confidence:${id}`, width: '4.25rem' },
    ];
  });
  const isRead = ({ title }: Column): boolean => run.columns.includes(title);
  const others = cells.filter((column) => !isRead(column));
  return [...cells.filter(isRead), ...answers, ...others.slice(0, MOST_OTHERS)];
}
