import { expect, test } from 'vitest';
import { formatDuration } from './duration.ts';

test('a duration shows hours only when it has some', () => {
  expect([-5, 7999, 754_000, 3_723_000].map(formatDuration)).toEqual(['0:00', '0:07', '12:34', '1:02:03']);
});
