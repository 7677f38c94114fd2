import { beforeEach, expect, test, vi } from 'vitest';
import type { AccessRelay } from '../../../shared/api/home.ts';
import { haveSameRelay, type Path, relayedPath, requestFor } from './path.ts';
import { soonestRelay } from './probe.ts';

vi.mock('./probe.ts', async (original) => ({ ...(await original()), soonestRelay: vi.fn() }));
beforeEach(
  () =>
    void vi
      .mocked(soonestRelay)
      .mockReset()
      .mockImplementation(async ([relay]) => relay && { relay, url: relay.urls[0] }),
);

const relayAt = (host: string, username = 'old') =>
  ({ urls: [`turn:${host}`, `turns:${host}`], call: { username }, path: 'pair' }) as AccessRelay;
const pathAt = (host: string, rank = 0) =>
  ({ via: { relay: relayAt(host), url: relayAt(host).urls[rank] } }) as Path;
const past = { inUse: pathAt('dead'), probed: pathAt('spare') };
const renewed = (...access: AccessRelay[]) =>
  relayedPath({ relays: async () => ({ access }) }, requestFor('a.test'), new AbortController().signal, {
    past,
  });

test("a relay that has just won is not tried again, and gets the home's new credential", async () => {
  expect((await renewed(relayAt('other'), relayAt('spare', 'new'))).ice).toEqual({
    iceServers: [{ urls: 'turn:spare', username: 'new' }],
    iceTransportPolicy: 'relay',
  });
  expect(soonestRelay).not.toHaveBeenCalled();
});

test('a relay that the home no longer lists is not used, and without any there is no path', async () => {
  expect((await renewed(relayAt('other'))).via.url).toBe('turn:other');
  await expect(renewed()).rejects.toMatchObject({ code: 'relay_silent' });
});

test('a call allocates before the probe ends only through the relay in use, or the only one', async () => {
  async function likelyOf(access: AccessRelay[], inUse?: Path) {
    const onLikely = vi.fn();
    const hints = { onLikely, past: inUse && { inUse } };
    await relayedPath(
      { relays: async () => ({ access }) },
      requestFor('a.test'),
      new AbortController().signal,
      hints,
    );
    return onLikely.mock.calls.map(([{ via }]) => via.url);
  }
  const [one, two] = [relayAt('one'), relayAt('two')];
  expect(await likelyOf([one])).toEqual(['turn:one']);
  expect(await likelyOf([one, two])).toEqual([]);
  expect(await likelyOf([one, two], pathAt('two', 1))).toEqual(['turns:two']);
});

test('another transport to the same relay is no reason to move', () => {
  expect(haveSameRelay(pathAt('one'), pathAt('one', 1))).toBe(true);
  expect(haveSameRelay(pathAt('one'), pathAt('two'))).toBe(false);
});
