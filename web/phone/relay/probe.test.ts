import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { AccessRelay } from '../../../shared/api/home.ts';
import { pause } from '../../base/waiting.ts';
import { soonestRelay } from './probe.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const relays = ['far', 'near'].map(
  (name) => ({ urls: ['udp', 'tcp', 'tls'].map((transport) => `${name} ${transport}`) }) as AccessRelay,
);

/** A URL without a delay never answers. */
async function race(delays: Record<string, number>, ended = new AbortController().signal) {
  const probes = new Map<string, AbortSignal>();
  const found = soonestRelay(relays, ended, async ({ url }, stop) => {
    probes.set(url, stop);
    await pause(delays[url] ?? 1e6, stop);
    return !stop.aborted;
  });
  await vi.advanceTimersByTimeAsync(5000);
  expect([...probes.values()].filter((stop) => !stop.aborted)).toEqual([]);
  return { url: (await found)?.url, tried: [...probes.keys()] };
}

test('the soonest relay wins, and TCP is not tried while UDP works', async () => {
  expect(await race({ 'far udp': 180, 'near udp': 20, 'near tcp': 1 })).toEqual({
    url: 'near udp',
    tried: ['far udp', 'near udp'],
  });
});

test('TCP and then TLS take over where UDP is blocked', async () => {
  expect((await race({ 'near tcp': 30, 'near tls': 50 })).url).toBe('near tcp');
  expect((await race({ 'far tls': 450 })).url).toBe('far tls');
});

test('nothing is found when no relay answers, or the call has ended', async () => {
  expect((await race({})).url).toBeUndefined();
  expect(await race({ 'near udp': 1 }, AbortSignal.abort())).toEqual({ url: undefined, tried: [] });
});
