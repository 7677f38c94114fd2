import { expect, test } from 'vitest';
import { ENTRY_LIMITS, RATE_LIMITS } from '../../../shared/base/limits.ts';
import { entryPrefixOf, newChannelSource } from '../../base/network/channel-sources.ts';
import { idOf } from '../../home/relay-plan/model.ts';
import { generateRelayKey } from '../../relay/addon/relay.ts';
import { bySource, createQuotas } from '../../storage/state/quotas.ts';
import { networkOfEntry } from './network.ts';

const relayAt = (host, publicKey = generateRelayKey().publicKey) => ({
  id: idOf(publicKey),
  publicKey,
  address: host && { host, port: 3479 },
});
const wishOf = (relays, privateAddress = undefined) => ({
  network: { relays, links: [], longestPath: 7 },
  privateAddress,
});
const self = relayAt(undefined);
const PUBLIC = '93.184.216.34';

test("no home can aim the entry's relay at a private address, pose as another's exit, or spoil the network", () => {
  const [exit, own] = [relayAt(PUBLIC), relayAt(PUBLIC)];
  const hostile = [
    ...['127.0.0.1', '10.0.0.1', '224.0.0.1', undefined].map((host) => relayAt(host)),
    { ...relayAt(PUBLIC), id: exit.id },
    relayAt(PUBLIC, 'A'.repeat(43)),
    relayAt(PUBLIC, self.publicKey),
    own,
  ];
  expect(networkOfEntry(self.publicKey, [wishOf(hostile), wishOf([exit])])).toEqual({
    relays: [self, { ...own, foreign: 'lender' }, { ...exit, foreign: 'lender' }],
    links: [own, exit].map(({ id }) => ({ between: [self.id, id], cost: 1 })),
    longestPath: ENTRY_LIMITS.longestPath,
  });
});

test("the exits of all an entry's homes fit in one relay", () => {
  const greedy = () =>
    wishOf(
      Array.from({ length: ENTRY_LIMITS.exits + 1 }, () => relayAt('10.0.0.1')),
      '10.0.0.2',
    );
  const { relays } = networkOfEntry(self.publicKey, Array.from({ length: ENTRY_LIMITS.homes }, greedy));
  expect(relays).toHaveLength(ENTRY_LIMITS.homes * ENTRY_LIMITS.exits + 1);
  expect(relays.length).toBeLessThanOrEqual(64);
});

test('all the channels of one entry share a limit, which touches no other entry and no other name', async () => {
  const quotas = createQuotas({ exemptLoopback: false });
  const guess = (source, user = 'smith') => quotas.take('passwords', source, bySource(source, user));
  for (let i = 0; i < ENTRY_LIMITS.sources * RATE_LIMITS.passwords; i++)
    expect(await guess(newChannelSource('porch'))).toBe(true);
  expect(await guess(newChannelSource('porch'))).toBe(false);
  expect(
    await Promise.all([
      guess(newChannelSource('porch'), 'julia'),
      guess(newChannelSource('gate')),
      guess('192.0.2.1'),
    ]),
  ).toEqual([true, true, true]);
  for (const real of ['192.0.2.1', '2001:db8::1', 'fe80::1', 'ff:1::1', '::ffff:192.0.2.1'])
    expect(entryPrefixOf(real)).toBeUndefined();
});
