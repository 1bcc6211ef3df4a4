import type { Answer, Question } from '../api/types';
import { asWords } from '../lib/format';

/** Below this confidence the favourite leads by too little to act on. For yes or no: 35% to 65%. */
export const SURE_FROM = 0.3;

/** A multi with no more than these shows them all, in the order asked. */
export const UNSORTED_OPTIONS = 6;

export interface Option {
  key: string;
  label: string;
  probability: number;
  leads: boolean;
}

/** An answer in plain words. */
export interface Verdict {
  kind: string;
  headline: string;
  sure: boolean;
  /** A choice's from likeliest to least, a scale's from lowest to highest. */
  options: Option[];
}

export function describeAnswer(answer: Answer): Verdict {
  switch (answer.type) {
    case 'choice': {
      const options = Object.entries(answer.probabilities)
        .map(([key, probability]) => {
          return { key, label: asWords(key), probability, leads: key === answer.choice };
        })
        .sort((a, b) => Number(b.leads) - Number(a.leads) || b.probability - a.probability);
      return verdict('Pick one', options, answer.confidence);
    }
    case 'multi': {
      const options = Object.entries(answer.probabilities).map(([key, probability]) => {
        return { key, label: asWords(key), probability, leads: answer.choices.includes(key) };
      });
      // A few keep their places, so that ticking one does not move the next.
      if (options.length > UNSORTED_OPTIONS) options.sort((a, b) => b.probability - a.probability);
      const headline = listAnswers(answer.choices.map(asWords));
      return { ...verdict('Pick any that apply', options, answer.confidence), headline };
    }
    case 'score': {
      const levels = Object.entries(answer.probabilities);
      const highest = Math.max(...levels.map(([, probability]) => probability));
      const leader = levels.find(([, probability]) => probability === highest)?.[0];
      const options = levels.map(([key, probability]) => {
        return {
          key,
          label: asWords(asText(answer.legend[key]).replace(/\.$/, '')),
          probability,
          leads: key === leader,
        };
      });
      return verdict('Rate on a scale', options, answer.confidence);
    }
    case 'noul': {
      const yes = answer.noul >= 0.5;
      const options = [
        { key: 'true', label: 'Yes', probability: answer.noul, leads: yes },
        { key: 'false', label: 'No', probability: 1 - answer.noul, leads: !yes },
      ];
      return verdict('Yes or no', options, Math.abs(2 * answer.noul - 1));
    }
  }
}

function verdict(kind: string, options: Option[], confidence: number): Verdict {
  const headline = options.find((option) => option.leads)?.label ?? '';
  return { kind, headline, sure: confidence >= SURE_FROM, options };
}

/** The options that apply, in words. */
export function listAnswers(labels: string[]): string {
  return labels.length > 0 ? labels.join(', ') : 'None';
}

/** What was asked. Backticks point a model at a field: "Is `post` spam?" asks about the post. */
export function describeQuestion(question: Pick<Question, 'instructions'> | undefined): string {
  return asText(question?.instructions ?? '').replace(
    /(\b(?:the|this|an?) )?`(\w+)`/gi,
    (_, article: string | undefined, field: string) => `${article ?? 'the '}${field}`,
  );
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** An answer in a few words, and how likely it is: for a multi, its least sure part. */
export function summarize(answer: Answer): { text: string; probability: number; unsure: boolean } {
  const { headline, sure, options } = describeAnswer(answer);
  const probability =
    answer.type === 'multi'
      ? (1 + answer.confidence) / 2
      : (options.find((option) => option.leads)?.probability ?? 0);
  return { text: headline, probability, unsure: !sure };
}
