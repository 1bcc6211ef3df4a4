import { expect, test } from 'vitest';
import { completeQuestions } from '../pages/presets/content';
import { correct } from './correction';
import { unpack } from './examples';
import { pretty } from './json';
import {
  copyQuestion,
  fromWire,
  problemOf,
  reviveQuestions,
  strandedExamples,
  toWire,
} from './model';
import { describeTest } from './presets';

const STATE = '{"2":1.0,"1":12345678901234567890}';
const TEAM = `{"q":{"type":"choice","examples":[{"state":"Pay","answer":"billing"},{"answer":"tech","note":1.0,"state":${STATE}}],"criteria":["billing","tech","other"],"otherwise":"other"}}`;

const sent = (question) => Object.values(JSON.parse(toWire([question])))[0];
const answers = (question) => sent(question).examples?.map(({ answer }) => answer);
const one = (question) => fromWire(JSON.stringify({ q: question }))[0];
const tags = (...given) =>
  one({
    type: 'multi',
    criteria: ['a', 'b', 'c'],
    examples: given.map((answer, at) => ({ state: `${at}`, answer })),
  });

test.each([
  TEAM,
  '{"q":{"type":"multi","criteria":{"2":"two","1":null},"examples":[{"state":[],"answer":["1","2"]},{"state":" x ","answer":[]}]}}',
  '{"q":{"type":"score","criteria":["low",{"b":1.0}],"examples":[{"state":"x","answer":{"b":1.0}}]}}',
  '{"q":{"type":"noul","otherwise":null,"examples":[{"state":"x","answer":false}]}}',
  '{"q":{"type":"noul","examples":null},"r":{"type":"noul","examples":[]}}',
])('examples come back exactly, also through a draft and the JSON view (%#)', (json) => {
  expect(toWire(reviveQuestions(JSON.parse(JSON.stringify(fromWire(json)))))).toBe(json);
  expect(toWire(completeQuestions(pretty(json)))).toBe(json);
});

test('examples and otherwise follow an option that is renamed or moved, in a duplicate too', () => {
  const [original] = fromWire(TEAM);
  const copy = copyQuestion(original);
  copy.options.reverse();
  for (const { label } of copy.options)
    label.text = label.text === 'tech' ? 'billing' : `${label.text}!`;
  expect([answers(copy), sent(copy).otherwise]).toEqual([['billing!', 'billing'], 'other!']);
  expect(toWire([copy])).toContain(STATE);
  expect(toWire([original])).toBe(TEAM);
});

test('a removed option takes its mark along, and its examples hold the question back', () => {
  const [question] = fromWire(TEAM);
  const billing = question.options.shift();
  expect(problemOf(question)).toBe('1 example has an answer that this question cannot give.');
  expect(strandedExamples(question).map(({ state }) => state)).toEqual(['"Pay"']);
  question.options.splice(1, 1, billing);
  expect([answers(question), sent(question).otherwise]).toEqual([['billing', 'tech'], undefined]);
});

test('a change of type keeps what still fits, and changing back restores the rest', () => {
  const [question] = fromWire(TEAM);
  question.type = 'multi';
  expect([answers(question), sent(question).otherwise]).toEqual([
    [['billing'], ['tech']],
    undefined,
  ]);
  question.type = 'score';
  expect(answers(question)).toEqual(['billing', 'tech']);
  question.type = 'noul';
  expect(problemOf(question)).toMatch('2 examples have');
  question.type = 'choice';
  expect(toWire([question])).toBe(TEAM);

  expect(strandedExamples({ ...tags([], ['a'], ['a', 'b']), type: 'choice' })).toHaveLength(2);
  const yes = one({ type: 'noul', examples: [{ state: 'x', answer: true }] });
  expect(strandedExamples({ ...yes, type: 'multi', options: question.options })).toHaveLength(1);
});

test('an option that leaves a multi no longer applies', () => {
  const question = tags(['a', 'b'], ['a']);
  question.options.shift();
  expect(answers(question)).toEqual([['b'], []]);
});

test.each([
  [{ examples: [{ state: 'x', answer: 'z' }] }, '1 example has'],
  [{ type: 'multi', examples: [{ state: 'x', answer: ['a', 'z'] }] }, '1 example has'],
  [{ examples: ['a text', 7, { answer: 'a' }] }, '3 examples have'],
  [{ examples: Array(10_001).fill({ state: 'x', answer: 'a' }) }, '10,000 is the most'],
  [{ otherwise: 'z' }, '"otherwise" of “q”'],
  [{ type: 'multi', otherwise: 'a' }, '"otherwise" of “q”'],
])('what the server would refuse is refused, and still opens in the form (%#)', (fields, cause) => {
  const json = JSON.stringify({ q: { type: 'choice', criteria: ['a', 'b'], ...fields } });
  expect(() => completeQuestions(json)).toThrow(cause);
  expect(unpack(fromWire(json)[0].examples)).toHaveLength(fields.examples?.length ?? 0);
});

test('a correction replaces the example of the same text, and is undone after a save', () => {
  const [question] = fromWire(TEAM);
  const click = (state, option) => correct(question, { state, option, answer: { type: 'choice' } });
  const [replaced, added] = [click('" Pay\\n"', 'other'), click('{"a":1}', 'tech')];
  expect(answers(question)).toEqual(['other', 'tech', 'tech']);
  const [saved] = fromWire(toWire([question]));
  replaced.undo(saved);
  added.undo(saved);
  expect(toWire([saved])).toBe(TEAM);
  const plain = one({ type: 'noul' });
  const { undo } = correct(plain, { state: '"x"', option: 'true', answer: { type: 'noul' } });
  const [later] = fromWire(toWire([plain]));
  undo(later);
  expect(sent(later)).toEqual({ type: 'noul' });
  expect(() => click('"x"', 'gone')).toThrow('has changed');
});

test('a correction spells each type’s answer as the server reads it', () => {
  const corrected = (question, answer, ...options) => {
    for (const option of options) correct(question, { state: '"new"', answer, option });
    return answers(question);
  };
  const scale = one({ type: 'score', criteria: ['low', 'high'] });
  expect(corrected(scale, { type: 'score' }, '1')).toEqual(['high']);
  expect(corrected(one({ type: 'noul' }), { type: 'noul' }, 'false')).toEqual([false]);
  expect(corrected(tags(), { type: 'multi', choices: ['a', 'b'] }, 'c', 'a')).toEqual([['b', 'c']]);
});

test('a built-in names each question under 90%, and never rounds one up to it', () => {
  const say = (accuracy) => describeTest({ model: 'gavel:base', cases: 100, accuracy });
  expect(say({ a: 0.9 })).toMatch('each question at least 90% right');
  expect(say({ a: 0.9, is_urgent: 0.897, c: 0.72 })).toMatch(
    'falls short of 90% right for Is urgent (89%) and C (72%).',
  );
});
