// The boxes of a question that a model does not read.
import type { Model } from '../api/types';
import { shortName } from '../lib/format';
import { type FormQuestion, labelOf, sentOptions } from './model';
import { quote } from './warnings';

export type Reader = Pick<Model, 'name' | 'question_form'>;

export interface Ignored {
  text: string;
  boxes: ('wording' | 'meanings')[];
}

export function ignoredIn(question: FormQuestion, readers: Reader[]): Ignored[] {
  if (question.type === 'multi') {
    const text =
      'No model reads this wording. It asks whether the text is about each option, so say it all in the options.';
    return [{ text, boxes: ['wording'] }];
  }
  const ignored = readers.flatMap((reader) => ignoredBy(reader, question) ?? []);
  const fallback = sentOptions(question).find(({ key }) => key === question.otherwise);
  if (question.type === 'choice' && fallback?.description.text.trim()) {
    const text = `No model reads what ${quote(labelOf(fallback))} covers. It wins when no other option fits.`;
    ignored.push({ text, boxes: [] });
  }
  return ignored;
}

function ignoredBy(reader: Reader, { type, yes, no }: FormQuestion): Ignored | undefined {
  const form = reader.question_form ?? 'whole';
  const reads = (what: string, ...boxes: Ignored['boxes']): Ignored => {
    return { text: `${shortName(reader.name)} ${what}`, boxes };
  };
  if (form === 'whole') return undefined;
  if (form === 'options') {
    return type === 'choice'
      ? reads('reads only the options, and not this wording.', 'wording')
      : reads('reads none of these words. It goes by the examples alone.', 'wording', 'meanings');
  }
  if (type === 'noul') {
    const meanings = [yes, no].filter(({ text }) => text.trim()).length;
    if (meanings === 0) return undefined;
    return meanings === 2
      ? reads('reads only the two meanings. Clear them to have it read this wording.', 'wording')
      : reads('reads only this wording, until both meanings are filled in.', 'meanings');
  }
  if (form === 'claims') return undefined;
  const read = type === 'score' ? 'the levels' : 'what each option covers, or else its name';
  return reads(`reads only ${read}, and not this wording.`, 'wording');
}
