import { labelOf, type FormQuestion, KINDS, sentOptions } from './model';

export interface Warning {
  text: string;
  /** The keys of the options that it is about. */
  options?: string[];
}

const MOST_NAMED = 4;
const LONGEST_NAME = 30;

/** What the form can see for itself, without a model. */
export function formWarnings(question: FormQuestion): Warning[] {
  if (question.type === 'score' || question.type === 'noul') return [];
  const sent = new Set(sentOptions(question));
  const left = question.options.filter((option) => !sent.has(option));
  const repeated = left.filter(({ label }) => label.text.trim()).map(({ key }) => key);
  const unnamed = left.filter((it) => !it.label.text.trim() && it.description.text.trim());
  return [
    {
      text: `Listed more than once: ${nameOptions(question, repeated)}. Only the first counts.`,
      options: repeated,
    },
    { text: 'An option without a name is left out.', options: unnamed.map(({ key }) => key) },
  ].filter(({ options }) => options.length > 0);
}

/** “A”, “B” and 3 more. A yes or no question has no keys, and so its two answers are meant. */
export function nameOptions(question: FormQuestion, keys: string[]): string {
  const labels = question.options.filter(({ key }) => keys.includes(key)).map(labelOf);
  const names = [...new Set(labels)].map(quote);
  if (names.length === 0) return `the ${KINDS[question.type].item}s`;
  const rest = names.length > MOST_NAMED ? [`${names.splice(MOST_NAMED - 1).length} more`] : [];
  return new Intl.ListFormat('en-GB').format([...names, ...rest]);
}

/** Shortened, and isolated so that a right-to-left name does not reorder the sentence around it. */
export function quote(name: string): string {
  const letters = [...name];
  const short =
    letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME).join('')}…` : name;
  return `“\u2068${short}\u2069”`;
}
