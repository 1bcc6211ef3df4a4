// Questions as the form holds them. What the form has no box for is kept, and written back.
import { countOf, formatCount } from '../lib/format';
import {
  type Answers,
  type Example,
  isPacked,
  keyFinder,
  MAX_EXAMPLES,
  NO,
  readExamples,
  unpack,
  writeExamples,
  YES,
} from './examples';
import { type Field, isField, isStructured, readField, writeField } from './field';
import { compact, invalid, items, members, objectOf, stringIn } from './json';
import { idFrom, newKey, unused } from './names';

export const MAX_QUESTIONS = 256;
/** Keeps the examples' place among the fields of a question's `source`. */
const HELD_APART = '"…"';

/** `most` is how many options or levels the server takes. */
export const KINDS = {
  choice: { label: 'Pick one', item: 'option', most: 255 },
  multi: { label: 'Pick any that apply', item: 'option', most: 255 },
  score: { label: 'Rate on a scale', item: 'level', most: 10 },
  noul: { label: 'Yes or no', item: 'answer', most: Infinity },
} as const;

export type Kind = keyof typeof KINDS;

export interface FormOption {
  key: string;
  label: Field;
  description: Field;
}

/** Plain data, so that it can be a draft. It has every type's boxes: changing type loses nothing. */
export interface FormQuestion {
  key: string;
  /** Once it has one, rewording does not change it. Until then it is made from the wording. */
  id?: string;
  /** In a copy that is not saved yet, the wording that `id` came with. Rewording then does change it. */
  idFor?: string;
  type: Kind;
  wording: Field;
  /** The options, or a scale's levels. */
  options: FormOption[];
  /** The key of the option that wins when no other fits. Only a choice has one. */
  otherwise?: string;
  yes: Field;
  no: Field;
  /** As `pack` gives them. */
  examples?: string;
  /** The JSON that it was read from, less its examples. */
  source?: string;
}

/** A complete question, ready to send. */
export interface WireQuestion {
  question: FormQuestion;
  id: string;
  json: string;
}

export function newOption(label = '', description = ''): FormOption {
  return { key: newKey(), label: { text: label }, description: { text: description } };
}

export function newQuestion(type: Kind = 'choice'): FormQuestion {
  const options = [newOption(), newOption()];
  return {
    key: newKey(),
    type,
    wording: { text: '' },
    options,
    yes: { text: '' },
    no: { text: '' },
  };
}

export function copyOption({ label, description }: FormOption): FormOption {
  return { key: newKey(), label: { ...label }, description: { ...description } };
}

/** Its options keep their keys, by which `otherwise` and the examples know them. */
export function copyQuestion(question: FormQuestion): FormQuestion {
  const copy: FormQuestion = JSON.parse(JSON.stringify(question));
  if (readsItsId(question)) copy.wording = { text: question.id ?? '' };
  return { ...copy, key: newKey(), id: undefined, idFor: undefined };
}

/** For a new set of questions, in which no program relies on their ids yet. */
export function asCopies(questions: FormQuestion[]): FormQuestion[] {
  return questions.map((it) => ({ ...it, idFor: it.idFor ?? it.wording.text }));
}

function heldId({ id, idFor, wording }: FormQuestion): string | undefined {
  return idFor === undefined || idFor === wording.text ? id : undefined;
}

/** Throws an `ApiError` that says what is wrong, if the text is not questions. */
export function fromWire(questionsJson: string): FormQuestion[] {
  const entries = members(compact(questionsJson));
  if (!entries) throw invalid('The questions must be a JSON object, with one entry for each.');
  if (entries.size > MAX_QUESTIONS) throw invalid(`It has more than ${MAX_QUESTIONS} questions.`);
  return [...entries].map(([id, source]) => readQuestion(id, source));
}

/** The complete questions as JSON text, in order. Undefined if there are none. */
export function toWire(questions: FormQuestion[]): string | undefined {
  const complete = wireQuestions(questions);
  return complete.length > 0 ? objectOf(complete.map(({ id, json }) => [id, json])) : undefined;
}

export function wireQuestions(questions: FormQuestion[]): WireQuestion[] {
  const taken = new Set(questions.flatMap((question) => heldId(question) ?? []));
  return questions.flatMap((question) => {
    if (problemOf(question)) return [];
    const id = heldId(question) ?? unused(idFrom(question.wording.text), taken, '_');
    taken.add(id);
    return { question, id, json: writeQuestion(question) };
  });
}

/** Of the complete questions. */
export function idsByKey(questions: FormQuestion[]): Record<string, string> {
  return Object.fromEntries(wireQuestions(questions).map(({ question, id }) => [question.key, id]));
}

/** What keeps a question from being asked, as the next thing to do. */
export function problemOf(question: FormQuestion): string | undefined {
  if (writeField(question.wording) === undefined && !readsItsId(question)) {
    return 'Write the question.';
  }
  const { item, most } = KINDS[question.type];
  const { length } = sentOptions(question);
  if (length < 2 && question.type !== 'noul') return `Give it at least two different ${item}s.`;
  if (length > most) return `Too many ${item}s: there are ${length}, and ${most} is the most.`;
  const examples = unpack(question.examples).length;
  if (examples > MAX_EXAMPLES) {
    return `Too many examples: there are ${formatCount(examples)}, and ${formatCount(MAX_EXAMPLES)} is the most.`;
  }
  const stranded = strandedExamples(question).length;
  if (stranded === 0) return undefined;
  return `${countOf(stranded, 'example')} ${stranded === 1 ? 'has' : 'have'} an answer that this question cannot give.`;
}

/** Those that wait for a new answer, as after their option was removed. */
export function strandedExamples(question: FormQuestion): Example[] {
  const { examples } = question;
  return examples === undefined ? [] : writeExamples(examples, answersOf(question)).stranded;
}

export function answersOf({ type, options }: FormQuestion): Answers {
  const spell = (option: FormOption): [string, string][] => {
    const json = writeField(option.label);
    if (json === undefined) return [];
    return [[option.key, type === 'score' ? json : JSON.stringify(labelOf(option))]];
  };
  const spellings =
    type === 'noul' ? [YES, NO].map((key) => [key, key] as const) : options.flatMap(spell);
  return { spellings: new Map(spellings), several: type === 'multi' };
}

/** Whether nothing has been typed in it. */
export function isBlank({ id, wording, options, yes, no, examples }: FormQuestion): boolean {
  const fields = [wording, yes, no, ...options.flatMap((each) => [each.label, each.description])];
  return id === undefined && !examples && fields.every(({ text }) => text.trim() === '');
}

/** The options that the model is given, in its order: none without a name, and no name twice. */
export function sentOptions({ type, options }: FormQuestion): FormOption[] {
  const named = options.filter(({ label }) => writeField(label) !== undefined);
  if (type === 'noul') return [];
  if (type === 'score') return named;
  const seen = new Set<string>();
  return named.filter((option) => !seen.has(labelOf(option)) && seen.add(labelOf(option)));
}

export function labelOf({ label }: FormOption): string {
  return stringIn(writeField(label)) ?? label.text;
}

/** Undefined unless the draft has this version's shape. The result shares nothing with it. */
export function reviveQuestions(draft: unknown): FormQuestion[] | undefined {
  if (!Array.isArray(draft) || !draft.every(isQuestion)) return undefined;
  return JSON.parse(JSON.stringify(draft));
}

function isQuestion(value: unknown): boolean {
  const { key, id = '', source = '', otherwise = '', examples = '[]' } = Object(value);
  const { type, wording, options, yes, no } = Object(value);
  return (
    [key, id, source, otherwise].every((text) => typeof text === 'string') &&
    isPacked(examples) &&
    Object.hasOwn(KINDS, type) &&
    [wording, yes, no].every(isField) &&
    Array.isArray(options) &&
    options.every((it) => typeof it?.key === 'string' && [it.label, it.description].every(isField))
  );
}

/** A question that came without instructions is asked by its id. */
export function readsItsId({ id, source, wording }: FormQuestion): boolean {
  const hadNone = source !== undefined && (wording.source ?? 'null') === 'null';
  return id !== undefined && hadNone && wording.text.trim() === '';
}

function readQuestion(id: string, json: string): FormQuestion {
  const parts = new Map(members(json));
  const question = readAsked(id, parts);
  const answers = answersOf(question);
  const examples = readExamples(parts.get('examples'), answers);
  if (examples) parts.set('examples', HELD_APART);
  const otherwise =
    question.type === 'choice' ? keyFinder(answers)(parts.get('otherwise')) : undefined;
  return { ...question, otherwise, examples, source: objectOf(parts) };
}

/** Whether it was read with an `otherwise` that it cannot have. */
export function lostOtherwise({ source, otherwise }: FormQuestion): boolean {
  return otherwise === undefined && (members(source)?.get('otherwise') ?? 'null') !== 'null';
}

function isKind(name: string | undefined): name is Kind {
  return Object.hasOwn(KINDS, name ?? '');
}

function readAsked(id: string, parts: Map<string, string>): FormQuestion {
  const wrong = (what: string): Error => invalid(`“${id}” ${what}.`);
  const field = (json: string | undefined): Field => {
    if (json === undefined || /^(["{[]|null$)/.test(json)) return readField(json);
    throw wrong('has a number, true or false where text belongs');
  };
  const option = (label: string, description?: string): FormOption => {
    return { key: newKey(), label: field(label), description: field(description) };
  };

  const type = stringIn(parts.get('type'));
  if (!isKind(type)) {
    throw wrong('is not a question: it needs a "type" of "choice", "multi", "score" or "noul"');
  }
  const question = { ...newQuestion(type), id, wording: field(parts.get('instructions')) };
  const criteria = parts.get('criteria') ?? 'null';
  const [listed, described] = [items(criteria), members(criteria)];
  if (type === 'noul') {
    if (!described && criteria !== 'null') throw wrong('needs an object as its "criteria"');
    return { ...question, yes: field(described?.get('true')), no: field(described?.get('false')) };
  }
  if (described && type !== 'score') {
    const options = [...described].map(([label, json]) => option(JSON.stringify(label), json));
    return { ...question, options };
  }
  if (
    !listed ||
    listed.some((json) => json === 'null' || (type !== 'score' && isStructured(json)))
  ) {
    throw wrong(`needs a list of ${KINDS[type].item}s as its "criteria"`);
  }
  return { ...question, options: listed.map((json) => option(json)) };
}

function writeQuestion(question: FormQuestion): string {
  const parts = new Map<string, string | undefined>(members(question.source));
  const before = stringIn(parts.get('type')) === question.type ? parts.get('criteria') : undefined;
  parts.set('type', JSON.stringify(question.type));
  parts.set('instructions', writeField(question.wording));
  parts.set('criteria', writeCriteria(question, before));
  const { type, otherwise = '', examples } = question;
  const answers = answersOf(question);
  const fallback = type === 'choice' ? answers.spellings.get(otherwise) : undefined;
  if (fallback || parts.get('otherwise') !== 'null') parts.set('otherwise', fallback);
  if (examples) parts.set('examples', writeExamples(examples, answers).json);
  else if (parts.get('examples') === HELD_APART) parts.delete('examples');
  return objectOf(parts);
}

/** In the shape that they had `before`, where that can hold them. */
function writeCriteria(question: FormQuestion, before: string | undefined): string | undefined {
  if (question.type === 'noul') {
    const outcomes = new Map<string, string | undefined>(members(before));
    outcomes.set('true', writeField(question.yes)).set('false', writeField(question.no));
    const json = objectOf(outcomes);
    return json === '{}' && !isStructured(before) ? before : json;
  }
  const options = sentOptions(question);
  if (question.type === 'score') return `[${options.map(({ label }) => writeField(label))}]`;
  const described = options.map(
    (it) => [labelOf(it), writeField(it.description) ?? 'null'] as const,
  );
  if (before?.startsWith('{') || described.some(([, json]) => json !== 'null')) {
    return objectOf(described);
  }
  const named = question.options.filter(({ label }) => writeField(label) !== undefined);
  return JSON.stringify(named.map(labelOf));
}
