import { expect, test } from 'vitest';
import { ignoredIn } from './ignored';
import { fromWire } from './model';

const BOTH = { type: 'noul', criteria: { true: 'It is late.', false: 'It is on time.' } };
const HALF = { type: 'noul', criteria: { true: 'It is late.' } };
const listed = (type) => ({ type, criteria: ['a', 'b'] });

// As in docs/accuracy.md, "How a question is put to an NLI model".
test.each([
  ['claims', BOTH, ['wording']],
  ['claims', HALF, ['meanings']],
  ['claims', { type: 'noul' }, []],
  ['claims', listed('choice'), []],
  ['topics', listed('score'), ['wording']],
  ['options', listed('choice'), ['wording']],
  ['options', BOTH, ['wording', 'meanings']],
  ['whole', BOTH, []],
  ['whole', listed('multi'), ['wording']],
])('as %s, %j loses %j', (question_form, q, boxes) => {
  const [question] = fromWire(JSON.stringify({ q }));
  const ignored = ignoredIn(question, [{ name: 'm', question_form }]);
  expect(ignored.flatMap((it) => it.boxes)).toEqual(boxes);
});
