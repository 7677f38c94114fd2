import { afterEach, expect, test, vi } from 'vitest';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { TemporaryLinks } from './temporary-links.ts';

afterEach(() => vi.useRealTimers());

async function made() {
  vi.useFakeTimers();
  const [revoke, listeners] = [vi.fn(), new Set()];
  const links = new TemporaryLinks({ add: async () => ({ alias: 'one' }), revoke });
  const calls = {
    live: [],
    onEnded: (listener) => listeners.add(listener) && (() => listeners.delete(listener)),
  };
  await links.make('Handed over', calls);
  return { take: () => links.take({ alias: 'one', line: null }), revoke, calls, listeners };
}

test('a link that nobody calls is forgotten and revoked', async () => {
  const { take, revoke, listeners } = await made();
  vi.advanceTimersByTime(CLIENT_LIMITS.handOverMs);
  expect([take(), revoke.mock.calls, listeners.size]).toEqual([undefined, [['one']], 0]);
});

test('a link rings once, and is revoked only when that call ends', async () => {
  const { take, revoke, calls, listeners } = await made();
  calls.live.push({ state: { peer: take() } });
  expect(take()).toBeUndefined();
  vi.advanceTimersByTime(CLIENT_LIMITS.handOverMs);
  expect(revoke).not.toHaveBeenCalled();
  const ended = calls.live.pop();
  for (const listener of listeners) listener(ended);
  expect(revoke.mock.calls).toEqual([['one']]);
});
