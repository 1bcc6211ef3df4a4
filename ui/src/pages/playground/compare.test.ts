import { expect, test } from 'vitest';
import { disagreements, firstRival } from './compare';

const answers = (chances) =>
  Object.fromEntries(Object.entries(chances).map(([id, noul]) => [id, { type: 'noul', noul }]));

test('models disagree when their favourites differ, whatever the chances', () => {
  const first = answers({ same: 0.6, other: 0.6, alone: 0.1 });
  expect(disagreements(first, answers({ same: 0.99, other: 0.4 }))).toEqual(['other']);
});

test('the first rival suits the input, and is no copy', () => {
  const models = [
    { name: 'eyes', digest: '1', max_images: 4 },
    { name: 'mine', digest: '2', max_images: 0 },
    { name: 'copy', digest: '2', max_images: 0 },
    { name: 'other', digest: '3', max_images: 0 },
  ];
  expect(firstRival(models, 'mine', false)).toBe('other');
  expect(firstRival(models.toReversed(), 'mine', true)).toBe('eyes');
});
