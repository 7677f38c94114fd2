import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { AccessRelay } from '../../../shared/api/home.ts';
import { pause } from '../../base/waiting.ts';
import { soonestRelay } from './probe.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const URLS = {
  udp: 'turn:HOST:3478?transport=udp',
  tcp: 'turn:HOST:3478?transport=tcp',
  tls: 'turns:HOST:443?transport=tcp',
};
/** By names such as `near udp`. */
const urlOf = (name: string) => URLS[name.split(' ')[1]].replace('HOST', name.split(' ')[0]);
const namesAt = (host: string) => Object.keys(URLS).map((transport) => `${host} ${transport}`);
const nameOf = (url?: string) => ['far', 'near'].flatMap(namesAt).find((name) => urlOf(name) === url);

/** A URL without a delay never answers. */
async function race(
  delays: Record<string, number>,
  { inUse = '', hosts = ['far', 'near'], ended = new AbortController().signal } = {},
) {
  const relays = hosts.map((host) => ({ urls: namesAt(host).map(urlOf) }) as AccessRelay);
  const probes = new Map<string, AbortSignal>();
  const found = soonestRelay(relays, inUse ? urlOf(inUse) : undefined, ended, async ({ url }, stop) => {
    probes.set(nameOf(url), stop);
    await pause(delays[nameOf(url)] ?? 1e6, stop);
    return !stop.aborted;
  });
  await vi.advanceTimersByTimeAsync(5000);
  expect([...probes.values()].filter((stop) => !stop.aborted)).toEqual([]);
  return { url: nameOf((await found)?.url), tried: [...probes.keys()] };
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

test('UDP wins on a device so busy that TCP answers just before it', async () => {
  expect((await race({ 'near udp': 500, 'near tcp': 100 })).url).toBe('near udp');
});

test('a call keeps its relay unless another is clearly nearer, or its own is dead', async () => {
  const winner = async (delays) => (await race(delays, { inUse: 'far udp' })).url;
  expect(await winner({ 'far udp': 60, 'near udp': 20 })).toBe('far udp');
  expect(await winner({ 'far udp': 80, 'near udp': 20 })).toBe('near udp');
  expect(await winner({ 'near udp': 200 })).toBe('near udp');
});

test('a call on TLS tries it at once, and takes UDP where that works', async () => {
  const inUse = 'far tls';
  expect(await race({ 'near tls': 100 }, { inUse })).toEqual({
    url: 'near tls',
    tried: ['far udp', 'far tls', 'near udp', 'near tls'],
  });
  expect((await race({ 'far tls': 100, 'far udp': 40 }, { inUse })).url).toBe('far udp');
});

test('only the relays in the list are tried, whichever the call had', async () => {
  const delays = { 'far udp': 1, 'near udp': 20 };
  expect(await race(delays, { inUse: 'far udp', hosts: ['near'] })).toEqual({
    url: 'near udp',
    tried: ['near udp'],
  });
});

test('nothing is found when no relay answers, or the call has ended', async () => {
  expect((await race({})).url).toBeUndefined();
  expect(await race({ 'near udp': 1 }, { ended: AbortSignal.abort() })).toEqual({
    url: undefined,
    tried: [],
  });
});
