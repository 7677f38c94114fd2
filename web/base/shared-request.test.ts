import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { sharedRequest } from './shared-request.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('calls to a line share requests, and none gets an answer older than itself', async () => {
  const sources = { holdings: vi.fn(async () => Date.now()) };
  const holdings = sharedRequest(sources.holdings);
  const ages = [];
  for (let n = 0; n < 100; n++) {
    const asked = Date.now();
    ages.push(holdings().then((answered) => answered - asked));
    await vi.advanceTimersByTimeAsync(100);
  }
  await vi.runAllTimersAsync();
  expect(Math.min(...(await Promise.all(ages)))).toBe(0);
  expect(sources.holdings).toHaveBeenCalledTimes(6);
});
