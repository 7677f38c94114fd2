import { expect, test } from 'vitest';
import { portsFrom } from '../../base/config/config.ts';
import { Directory } from '../../home/federation/directory.ts';
import { signOrigin } from '../../home/federation/origin.ts';
import { THROTTLED, UNAVAILABLE } from '../../sip/protocol/refusal.ts';
import { openSqlite } from '../../storage/sql/database.ts';
import { DatedReplayMemory } from '../../storage/state/dated-replay.ts';
import { createQuotas } from '../../storage/state/quotas.ts';
import { createReplayMemory } from '../../storage/state/replay.ts';
import { Admission } from './admission.ts';

const SIGNED_QUOTA = 1200;
const source = '192.0.2.1';
const parts = { method: 'INVITE', from: 'sip:a@other.test', uri: 'sip:b@home.test', body: 'v=0' };

function admitter(context) {
  const admission = new Admission(
    { config: { domain: 'home.test', ports: portsFrom() }, ...context },
    undefined,
  );
  return (origin, protocol = 'tls', address = source) =>
    admission.admit({
      ...parts,
      protocol,
      source_address: address,
      headers: { 'sotto-origin': origin },
      getParsedHeader: () => ({ uri: parts.from }),
    });
}

test('a signer cannot fill the replay memory, and replays do not use up its quota', async () => {
  const { privateKey, publicKey } = await crypto.subtle.generateKey('Ed25519', false, ['sign', 'verify']);
  const admit = admitter({
    directory: {
      verify: async (_, __, check) => ({ signed: check(publicKey), listing: {} }),
      outages: { clocks: { compare() {} } },
    },
    quotas: createQuotas({ exemptLoopback: false }),
    dated: new DatedReplayMemory(
      { ...createReplayMemory(SIGNED_QUOTA), since: 0 },
      await openSqlite(':memory:'),
    ),
  });
  const sign = () => signOrigin(parts, privateKey);
  const [first, ...others] = await Promise.all(Array.from({ length: SIGNED_QUOTA }, sign));
  await admit(first);
  expect(await admit(first)).toBe(UNAVAILABLE);
  for (const admitted of await Promise.all(others.map((origin) => admit(origin)))) {
    expect(admitted.provenance).toBe('signed');
  }
  expect(await admit(await sign())).toBe(THROTTLED);
});

test.each([
  ['udp', true],
  ['tls', false],
])('fetches caused over %s leave the quota of the source address alone: %s', async (protocol, left) => {
  const quotas = createQuotas({ exemptLoopback: false });
  // The name is a reserved one, so nothing is resolved or fetched.
  const directory = new Directory({ get: async () => undefined }, quotas, undefined);
  const admit = admitter({ directory, quotas });
  for (let i = 0; i < 65; i++) await admit('e30..AAAA', protocol);
  expect(await quotas.take('lookups', source)).toBe(left);
});

test('one source of unsigned requests leaves room for the others, and all of UDP is one source', async () => {
  const directory = { takesUnsigned: async () => true };
  const admit = admitter({ directory, quotas: createQuotas({ exemptLoopback: false }) });
  async function admitted(protocol, addressOf) {
    const all = Array.from({ length: 200 }, (_, count) => admit(undefined, protocol, addressOf(count)));
    return (await Promise.all(all)).filter((outcome) => outcome !== THROTTLED).length;
  }
  expect(await admitted('tls', () => source)).toBe(20);
  expect(await admitted('udp', (count) => `198.51.100.${count}`)).toBe(20);
  expect(await admitted('tls', (count) => `203.0.113.${count}`)).toBe(80);
});
