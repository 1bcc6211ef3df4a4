import type { SheetAnswer, SheetLabel, SheetQuestion } from '../../api/sheets';
import type { Answer } from '../../api/types';

/** The answer as a label would give it. */
export function asLabel({ option, choices }: SheetAnswer): SheetLabel {
  return choices ?? option;
}

/** A multi's options are always in order. */
export function isSameLabel(one?: SheetLabel, other?: SheetLabel): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** A multi's label, with that option ticked or unticked. */
export function toggled(options: number[], option: number): number[] {
  const others = options.filter((other) => other !== option);
  return others.length < options.length ? others : [...options, option].sort((a, b) => a - b);
}

/** A row's answer in the shape that `/api/decide` gives, which is what `AnswerCard` draws. */
export function asDecided(question: SheetQuestion, answer: SheetAnswer): Answer {
  const { options, type } = question;
  const { option, confidence, probabilities: chances } = answer;
  if (type === 'noul') return { type, noul: chances[1] ?? 0 };
  if (type === 'score') {
    const score = chances.reduce((sum, chance, level) => sum + chance * level, 0);
    const byLevel = <Value>(list: Value[]): Record<string, Value> =>
      Object.fromEntries(list.entries());
    return { type, score, confidence, probabilities: byLevel(chances), legend: byLevel(options) };
  }
  const probabilities = Object.fromEntries(options.map((name, at) => [name, chances[at] ?? 0]));
  if (type === 'multi') {
    const choices = (answer.choices ?? []).map((at) => options[at] ?? '');
    return { type, choices, confidence, probabilities };
  }
  return { type: 'choice', choice: options[option] ?? '', confidence, probabilities };
}
