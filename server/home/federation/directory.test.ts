/** Nobody can tell from a fetch, or the lack of one, which domains others deal with. Documents come from a table. */
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { createQuotas } from '../../storage/state/quotas.ts';
import { Directory } from './directory.ts';

const fetched = vi.hoisted(() => []);
vi.mock('./fetch-document.ts', () => ({
  async fetchDocument(domain) {
    fetched.push(domain);
    return { domain, signingKey: 'A'.repeat(43) };
  },
}));

const address = '192.0.2.1';
const [winston, parsons] = ['winston', 'parsons'].map((device) => ({ address, device }));
const peer = { domain: 'peer.org', url: 'https://peer.org', via: null, ca: null };
const [genuine, forged] = [() => 'signed', () => undefined];

let directory;
beforeEach(() => {
  const peers = {
    get: async (domain) => (domain === peer.domain ? peer : undefined),
    all: async () => [peer],
  };
  directory = new Directory(peers, createQuotas({ exemptLoopback: false }), console);
});

async function fetchesOf(action) {
  fetched.length = 0;
  await action();
  return fetched.length;
}

test("a device's look-up costs the same whether or not another has called that domain", async () => {
  await directory.lookUp('called.org', winston);
  await directory.verify('calling.org', address, genuine);
  for (const domain of ['called.org', 'calling.org', 'other.org']) {
    expect(await fetchesOf(() => directory.lookUp(domain, parsons))).toBe(1);
  }
});

test('a device that has used up its quota gets no document that another has fetched', async () => {
  for (let i = 0; i < 60; i++) await directory.lookUp(`${i}.org`, parsons);
  expect(await directory.lookUp('called.org', winston)).toBeDefined();
  expect(await directory.lookUp('called.org', parsons)).toBeUndefined();
});

test('one fetch serves the setting up of a call, and the next call has its own', async () => {
  const ask = () => Promise.all([1, 2, 3].map(() => directory.lookUp('called.org', winston)));
  expect(await fetchesOf(ask)).toBe(1);
  const later = performance.now() + 11_000;
  const clock = vi.spyOn(performance, 'now').mockReturnValue(later);
  onTestFinished(() => clock.mockRestore());
  // The cache reads the clock once in a millisecond.
  await vi.waitFor(async () => expect(await fetchesOf(ask)).toBe(1));
});

test('a forged signature causes a fetch whether or not that domain has called, and a true one only once', async () => {
  const verify = (check) => fetchesOf(() => directory.verify('calling.org', address, check));
  expect([await verify(forged), await verify(genuine), await verify(genuine), await verify(forged)]).toEqual([
    1, 1, 0, 1,
  ]);
});

test("a peer's document is here although nobody has called it", async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const imported = vi.spyOn(crypto.subtle, 'importKey');
  onTestFinished(directory.followPeers());
  await vi.advanceTimersByTimeAsync(60_000);
  await vi.waitFor(() => expect(imported).toHaveResolved());
  expect(await fetchesOf(() => directory.lookUp(peer.domain, parsons))).toBe(0);
});
