// A preset as the editor holds it, and as a file.
import { compact, invalid, members, objectOf, pretty, stringIn } from '../../questions/json';
import {
  type FormQuestion,
  fromWire,
  lostOtherwise,
  problemOf,
  toWire,
} from '../../questions/model';

/** The largest that the server takes, with room for the spaces of an export. */
export const MAX_FILE_BYTES = 10_000_000;

export interface Content {
  title: string;
  description: string;
  clean: boolean;
  questions: FormQuestion[];
}

/** The members that a preset's file, and the request that saves it, have in common. */
export function toMembers({
  title,
  description,
  clean,
  questions,
}: Content): [string, string | undefined][] {
  const text = (value: string): string | undefined =>
    value.trim() ? JSON.stringify(value.trim()) : undefined;
  return [
    ['title', text(title)],
    ['description', text(description)],
    ['clean', clean ? 'true' : undefined],
    ['questions', toWire(questions)],
  ];
}

export function toFile(content: Content): string {
  return `${pretty(objectOf(toMembers(content)))}\n`;
}

/** Like `fromWire`, but every question must be ready to ask. */
export function completeQuestions(json: string): FormQuestion[] {
  const questions = fromWire(json);
  requireComplete(questions);
  const lost = questions.find(lostOtherwise);
  if (lost) throw invalid(`The "otherwise" of “${lost.id}” must be one of a choice’s options.`);
  return questions;
}

/** Saving would leave out a question that cannot be asked. */
export function requireComplete(questions: FormQuestion[]): void {
  for (const question of questions) {
    const problem = problemOf(question);
    if (problem) throw invalid(`“${question.id}” cannot be asked. ${problem}`);
  }
}

/** Reads `{title, description, clean, questions}`, or questions alone. */
export function readContent(text: string, read = completeQuestions): Content & { name?: string } {
  const json = compact(text);
  const top = members(json);
  const inner = top?.get('questions');
  // A question may itself be called "questions".
  const wrapped = inner !== undefined && stringIn(members(inner)?.get('type')) === undefined;
  return {
    name: stringIn(top?.get('name')),
    title: stringIn(top?.get('title')) ?? '',
    description: stringIn(top?.get('description')) ?? '',
    clean: top?.get('clean') === 'true',
    questions: read(wrapped ? inner : json),
  };
}

export async function readFile(file: File): Promise<Content & { name: string }> {
  if (file.size > MAX_FILE_BYTES)
    throw invalid('It is over 10 MB, which is too large for a preset.');
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw invalid('It cannot be read as UTF-8 text. Save it as UTF-8, or export it again.');
  }
  if (text.trim() === '') throw invalid('It is empty.');
  const content = readContent(text);
  if (content.questions.length === 0) throw invalid('It has no questions.');
  return { ...content, name: content.name ?? file.name.replace(/(\.(json|txt))+$/i, '') };
}
