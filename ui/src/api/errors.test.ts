import { expect, test } from 'vitest';
import { ApiError } from './errors';

test.each([
  [['images', 1], 'Picture 2: it is wrong'],
  [['questions', 'team', 'choice', 'criteria'], 'The question “team”: it is wrong'],
  [['keep_alive'], 'it is wrong'],
])('a problem at %j is told without its path', (path, message) => {
  const detail = [{ loc: ['body', ...path], msg: 'it is wrong', type: 'value_error' }];
  const body = { code: 'INVALID_REQUEST', error: `${path.join('.')}: it is wrong`, detail };
  expect(ApiError.fromBody(body, 422).message).toBe(message);
});
