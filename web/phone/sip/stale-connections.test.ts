/** Against a browser's pool of idle connections that have all died, on a fake clock. */
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { dropIdleConnections, hedged } from './stale-connections.ts';

let dead: Record<string, number>;

function ask(_: string, { credentials = 'omit', signal }: RequestInit = {}) {
  if (dead[credentials] === 0) return Promise.resolve('answered');
  dead[credentials]--;
  return new Promise((_, reject) => signal?.addEventListener('abort', reject));
}

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal('fetch', ask);
  dead = { omit: 6, 'same-origin': 2 };
});
afterEach(() => vi.useRealTimers());

test('both pools are emptied', async () => {
  await Promise.all([dropIdleConnections(), vi.advanceTimersByTimeAsync(500)]);
  expect(dead).toEqual({ omit: 0, 'same-origin': 0 });
});

test('a request that met a dead connection is made again, and any other once', async () => {
  const request = vi.fn(() => ask('/api'));
  const [answer] = await Promise.all([hedged(request), vi.advanceTimersByTimeAsync(1000)]);
  expect([answer, request.mock.calls.length]).toEqual(['answered', 2]);
  await Promise.all([hedged(request), vi.runAllTimersAsync()]);
  expect(request).toHaveBeenCalledTimes(3);
});
