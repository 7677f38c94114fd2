import { expect, test } from 'vitest';
import { judge, verdictOf } from './scenario.ts';
import { estimate, exact } from './statistics.ts';

test.each([
  ['at most', { value: 0.9, low: 0.8, high: 1 }, 'met'],
  ['under', { value: 0.9, low: 0.8, high: 1 }, 'inconclusive'],
  ['at most', { value: 1.2, low: 1.01, high: 1.39 }, 'missed'],
  ['at most', { value: 1.04, low: 0.01, high: 2.07 }, 'inconclusive'],
  ['at most', { value: 0.5, low: -0.2, high: 1.2 }, 'inconclusive'],
  ['at most', estimate([0.5]), 'inconclusive'],
  ['at most', exact(1), 'met'],
  ['under', exact(1), 'missed'],
])('against "%s 1", %o is %s', (bound, measured, verdict) => {
  expect(verdictOf(judge('A figure', measured, bound, 1, ''))).toBe(verdict);
});
