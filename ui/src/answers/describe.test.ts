import { expect, test } from 'vitest';
import { describeAnswer, describeQuestion, summarize } from './describe';

const labels = (verdict) => verdict.options.map((option) => option.label);

test('a choice lists the likeliest first, and a tie goes to the answer', () => {
  const verdict = describeAnswer({
    type: 'choice',
    choice: 'technical_help',
    confidence: 0.175,
    probabilities: { other: 0.1, 7: 0.45, technical_help: 0.45 },
  });
  expect(labels(verdict)).toEqual(['Technical help', '7', 'Other']);
  expect(verdict).toMatchObject({ headline: 'Technical help', sure: false });
});

test('a scale keeps its order and names its likeliest level', () => {
  const verdict = describeAnswer({
    type: 'score',
    score: 1.1982,
    confidence: 0.3418,
    legend: { 0: 'low', 1: 'mid', 2: { level: 'high' } },
    probabilities: { 0: 0.1203, 1: 0.5612, 2: 0.3185 },
  });
  expect(labels(verdict)).toEqual(['Low', 'Mid', '{"level":"high"}']);
  expect(verdict).toMatchObject({ headline: 'Mid', sure: true });
});

test.each([
  [0.02, 'No', true],
  [0.36, 'No', false],
  [0.64, 'Yes', false],
  [0.66, 'Yes', true],
])('a chance of yes of %d is %s (sure: %s)', (noul, headline, sure) => {
  expect(describeAnswer({ type: 'noul', noul })).toMatchObject({ headline, sure });
});

test('a multi names all that apply, and is as sure as its least sure option', () => {
  const answer = { type: 'multi', confidence: 0.2, probabilities: { a: 0.6, b: 0.1, c_d: 0.9 } };
  expect(summarize({ ...answer, choices: ['a', 'c_d'] })).toEqual({
    text: 'A, C d',
    probability: 0.6,
    unsure: true,
  });
  expect(describeAnswer({ ...answer, choices: [] }).headline).toBe('None');
});

test('a summary gives the chance of its own answer', () => {
  expect(summarize({ type: 'noul', noul: 0.25 })).toEqual({
    text: 'No',
    probability: 0.75,
    unsure: false,
  });
});

test('a question reads without its backticks', () => {
  expect(describeQuestion({ type: 'noul', instructions: 'Is `post` spam?' })).toBe(
    'Is the post spam?',
  );
  expect(describeQuestion({ instructions: 'Is this `post` spam?' })).toBe('Is this post spam?');
  expect(describeQuestion({ type: 'noul' })).toBe('');
});
