import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SpareGrant } from './spare-grant.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test('a grant is renewed each minute and after use, is given once, and is dropped if the home gives no other', async () => {
  const ended = new AbortController();
  let count = 0;
  const ask = vi.fn(async () => ({ access: [], number: ++count }));
  const spare = new SpareGrant(ask, ended.signal);
  await vi.advanceTimersByTimeAsync(61_000);
  expect([spare.take(), spare.take()]).toEqual([{ access: [], number: 2 }, undefined]);
  await vi.advanceTimersByTimeAsync(5000);
  expect(count).toBe(3);

  ask.mockRejectedValue(new Error('down'));
  await vi.advanceTimersByTimeAsync(60_000);
  expect(spare.take()).toBeUndefined();
  ended.abort();
  await vi.advanceTimersByTimeAsync(600_000);
  expect(ask).toHaveBeenCalledTimes(4);
});
