import { expect, test } from 'vitest';
import { qualityBetween } from './quality.ts';

const before = { received: 1000, lost: 50, dropped: 50, roundTripMs: 20 };

test.each([
  ['a clean path', 100, 0, 0, 40, 'good', 0],
  ['late packets that were counted as lost', 100, -5, 0, undefined, 'good', 0],
  ['loss and lateness together', 98, 2, 2, 40, 'fair', 4],
  ['a long way', 100, 0, 0, 500, 'fair', 0],
  ['a very long way', 100, 0, 0, 900, 'poor', 0],
  ['heavy loss', 80, 20, 0, 40, 'poor', 20],
  ['no packet at all', 0, 0, 0, 40, 'poor', 100],
])('%s', (_, received, lost, dropped, roundTripMs, grade, lostPercent) => {
  const after = { received: 1000 + received, lost: 50 + lost, dropped: 50 + dropped, roundTripMs };
  expect(qualityBetween(before, after)).toEqual({ grade, lostPercent, roundTripMs });
});
