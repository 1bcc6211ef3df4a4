import type { Version } from './store';

const MOST_NAMED = 4;
const FIELDS: Record<string, string> = {
  title: 'the name',
  description: 'the description',
  clean: 'the skipping of HTML',
  outcomes: 'the outcomes',
  questions: 'the order of the questions',
  type: 'the kind of answer',
  instructions: 'the wording',
  criteria: 'the answers',
  otherwise: 'what wins if none fits',
  examples: 'the examples',
};

/** What the save that replaced a version did. Undefined if it did nothing, or there was none. */
export function describeChanges({ changes, questions }: Version): string | undefined {
  const all = changes.map(({ question, field }) => {
    if (!field) return `${questions.includes(question ?? '') ? 'removed' : 'added'} “${question}”`;
    const what = Object.hasOwn(FIELDS, field) ? FIELDS[field] : `“${field}”`;
    return question ? `changed ${what} of “${question}”` : `changed ${what}`;
  });
  if (all.length === 0) return undefined;
  const rest =
    all.length > MOST_NAMED ? [`made ${all.splice(MOST_NAMED - 1).length} more changes`] : [];
  return `The next save ${new Intl.ListFormat('en-GB').format([...all, ...rest])}.`;
}
