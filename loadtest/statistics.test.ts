import { expect, test } from 'vitest';
import { estimate, interleave, ratio, summarize } from './statistics.ts';

test('a summary agrees with the textbook', () => {
  const summary = summarize([9, 4, 2, 4, 5, 4, 7, 5]);
  expect(summary).toMatchObject({ count: 8, mean: 5, min: 2, p50: 4, p90: 9, max: 9 });
  expect(summary.deviation).toBeCloseTo(Math.sqrt(32 / 7));
  expect(summary.high).toBeCloseTo(5 + (2.365 * Math.sqrt(32 / 7)) / Math.sqrt(8));
});

test("the interval is the published one for configuration 6 of PrivaSIP's table 1", () => {
  const { low, high } = estimate(Array.from({ length: 1000 }, (_, i) => 9.53 + (i % 2 ? 1.47 : -1.47)));
  expect([low.toFixed(2), high.toFixed(2)]).toEqual(['9.44', '9.62']);
});

test('one value has no interval, and none has no mean', () => {
  expect(estimate([3])).toEqual({ value: 3, low: Number.NaN, high: Number.NaN });
  expect(summarize([])).toMatchObject({ count: 0, mean: Number.NaN, p99: Number.NaN });
});

test('what slows a whole round does not widen a ratio', () => {
  expect(ratio([2, 20, 6], [1, 10, 3])).toEqual({ value: 2, low: 2, high: 2 });
  expect(ratio([2, 20, 6], [10, 3, 1]).low).toBeLessThan(1);
  expect(() => ratio([1], [1, 2])).toThrow(RangeError);
});

test('rounds change their order, and results keep theirs', async () => {
  let order = '';
  const results = await interleave(['a', 'b', 'c'], 3, async (variant, round) => {
    order += variant;
    return round;
  });
  expect(order).toBe('abcacbcab');
  expect(results.get('b')).toEqual([0, 1, 2]);
});
