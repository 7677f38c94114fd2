import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { CallerLookups } from './caller-lookups.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function counted() {
  const sources = { document: vi.fn(async () => ({})), holdings: vi.fn(async () => ({})), now: () => 0 };
  return { sources, lookups: new CallerLookups(sources) };
}

test('a minute of calls from any number of domains costs ten documents, and a pinned domain still has its key', async () => {
  const { sources, lookups } = counted();
  const vault = { domains: [['known.test', 'key']] };
  for (let n = 0; n < 100; n++) await lookups.issuerOf(`d${n % 50}.test`, vault);
  expect(await lookups.issuerOf('known.test', vault)).toEqual({ domain: 'known.test', signingKey: 'key' });
  expect(sources.document).toHaveBeenCalledTimes(10);

  await vi.advanceTimersByTimeAsync(60_000);
  await lookups.issuerOf('known.test', vault);
  expect(sources.document).toHaveBeenLastCalledWith('known.test');
});

test('calls to a line share requests, and none gets an answer older than itself', async () => {
  const { sources, lookups } = counted();
  sources.holdings.mockImplementation(async () => Date.now());
  const ages = [];
  for (let n = 0; n < 100; n++) {
    const asked = Date.now();
    ages.push(lookups.holdings().then((answered) => answered - asked));
    await vi.advanceTimersByTimeAsync(100);
  }
  await vi.runAllTimersAsync();
  expect(Math.min(...(await Promise.all(ages)))).toBe(0);
  expect(sources.holdings).toHaveBeenCalledTimes(6);
});
