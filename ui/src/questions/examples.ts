// A question's examples. The form holds them packed into one string: there may be thousands, and
// every keystroke copies the form for its draft and its undo history.
import { isStructured } from './field';
import { items, members, objectOf, stringIn } from './json';

export const MAX_EXAMPLES = 10_000;
export const [YES, NO] = ['true', 'false'];
/** In place of an answer that was no option when it was read. */
const UNKNOWN = '?';
/** Enough for the largest preset, and an earlier version of it. */
const MOST_CACHED_LETTERS = 24_000_000;

export interface Example {
  /** As JSON. */
  state: string;
  /** The keys of the right options, so that it follows them when they are renamed or moved. */
  answer: string[];
  /** The JSON that it was read from, if that held more than these two. */
  source?: string;
}

/** What an example of one question may answer. */
export interface Answers {
  /** Each option's JSON, by its key. */
  spellings: Map<string, string>;
  /** Whether it takes any number of them, or exactly one. */
  several: boolean;
}

interface Written {
  json: string;
  /** Those whose answer the question does not have. They are not in `json`. */
  stranded: Example[];
}

const cache = new Map<string, { list: Example[]; written?: Written & { answers: string } }>();
let cachedLetters = 0;

function cached(packed: string, known?: Example[]): NonNullable<ReturnType<typeof cache.get>> {
  let entry = cache.get(packed);
  if (entry) return entry;
  cachedLetters += packed.length;
  if (cachedLetters > MOST_CACHED_LETTERS) {
    cache.clear();
    cachedLetters = packed.length;
  }
  cache.set(packed, (entry = { list: known ?? JSON.parse(packed) }));
  return entry;
}

/** Oldest first. */
export function unpack(packed: string | undefined): readonly Example[] {
  return packed === undefined ? [] : cached(packed).list;
}

export function pack(examples: readonly Example[]): string | undefined {
  if (examples.length === 0) return undefined;
  const packed = JSON.stringify(examples);
  cached(packed, [...examples]);
  return packed;
}

export function isPacked(value: unknown): boolean {
  try {
    const isExample = ({ state, answer }: Example): boolean =>
      typeof state === 'string' && Array.isArray(answer);
    return typeof value === 'string' && unpack(value).every(isExample);
  } catch {
    return false;
  }
}

/** Whatever is no valid example becomes one that waits for its answer, so nothing is dropped. */
export function readExamples(json: string | undefined, answers: Answers): string | undefined {
  if (json === undefined || json === 'null') return undefined;
  const keyOf = keyFinder(answers);
  return pack(
    (items(json) ?? [json]).map((source): Example => {
      const parts = members(source);
      const [state, answer] = [parts?.get('state'), parts?.get('answer')];
      if (!parts || !isState(state)) {
        return { state: isState(source) ? source : JSON.stringify(source), answer: [UNKNOWN] };
      }
      const given = (answers.several && items(answer)) || [answer];
      const isPlain = [...parts.keys()].join() === 'state,answer';
      return {
        state,
        answer: given.map((it) => keyOf(it) ?? UNKNOWN),
        ...(!isPlain && { source }),
      };
    }),
  );
}

/** Finds the key of the first option with this JSON. */
export function keyFinder({ spellings }: Answers): (json?: string) => string | undefined {
  const plain = (json: string): string => JSON.stringify(JSON.parse(json));
  const keys = new Map([...spellings].reverse().map(([key, json]) => [plain(json), key]));
  return (json) => json && (keys.get(json) ?? keys.get(plain(json)));
}

export function writeExamples(packed: string, answers: Answers): Written {
  const [entry, signature] = [
    cached(packed),
    JSON.stringify([answers.several, ...answers.spellings]),
  ];
  if (entry.written?.answers === signature) return entry.written;
  const [entries, stranded] = [[] as string[], [] as Example[]];
  for (const example of entry.list) {
    const [right, { state, source }] = [rightAnswers(example, answers), example];
    const answer = answers.several ? `[${right}]` : `${right}`;
    if (!right) stranded.push(example);
    else if (source === undefined) entries.push(`{"state":${state},"answer":${answer}}`);
    else entries.push(objectOf(new Map(members(source)).set('state', state).set('answer', answer)));
  }
  entry.written = { answers: signature, json: `[${entries}]`, stranded };
  return entry.written;
}

/** The JSON of each right option. Undefined if its answer is not one that can be given. */
export function rightAnswers(
  { answer }: Pick<Example, 'answer'>,
  { spellings, several }: Answers,
): string[] | undefined {
  const right = [...new Set(answer.flatMap((key) => spellings.get(key) ?? []))];
  // Of several options, one that was removed just no longer applies.
  const fits = several
    ? !answer.some((key) => [YES, NO, UNKNOWN].includes(key))
    : right.length === 1;
  return fits ? right : undefined;
}

/** The newest example of this state. The space around a text does not count. */
export function exampleOf(packed: string | undefined, state: string): Example | undefined {
  return unpack(packed).findLast(hasState(state));
}

/** With this as the answer to `state`, whatever it had before. Without an answer, it goes. */
export function withAnswer(
  packed: string | undefined,
  state: string,
  answer: string[] | undefined,
): string | undefined {
  const [all, isSame] = [unpack(packed), hasState(state)];
  if (!answer) return pack(all.filter((example) => !isSame(example)));
  if (!all.some(isSame)) return pack([...all, { state, answer }]);
  return pack(all.map((example) => (isSame(example) ? { ...example, answer } : example)));
}

function hasState(state: string): (example: Example) => boolean {
  const text = stringIn(state)?.trim();
  return (example) =>
    text === undefined ? example.state === state : stringIn(example.state)?.trim() === text;
}

function isState(json: string | undefined): json is string {
  return isStructured(json) || json?.startsWith('"') === true;
}
