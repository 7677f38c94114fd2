/** Who can choose where the SIP engine connects. DNS and documents are tables, and nothing is dialled. */
import { isIP } from 'node:net';
import { beforeEach, expect, test, vi } from 'vitest';
import { schema } from '../../base/config/schema.ts';
import { readHop } from '../../sip/protocol/hop.ts';
import { createQuotas } from '../../storage/state/quotas.ts';
import { Directory } from './directory.ts';
import { OrdinaryDomains } from './ordinary.ts';

const [PUBLIC, WEB, SIP] = ['93.184.216.34', '93.184.216.35', '93.184.216.36'];
const SOURCE = '198.51.100.1';
const world = vi.hoisted(() => ({ hosts: {}, nodeHop: {} }));

vi.mock('node:dns/promises', async (original) => ({
  ...(await original()),
  lookup: async (name) =>
    [isIP(name) ? name : world.hosts[name]]
      .map((address) => ({ address, family: isIP(address) }))
      .filter(({ family }) => family),
}));
vi.mock('./fetch-document.ts', () => ({
  fetchDocument: async (domain) => ({ sip: world.nodeHop[domain], signingKey: 'A'.repeat(43) }),
}));

beforeEach(() => {
  world.hosts = { 'peer.org': PUBLIC, 'inside.peer.org': '10.0.0.7', 'old.org': WEB, 'other.org': WEB };
  Object.assign(world.hosts, {
    'split.org': '10.0.0.8',
    'sip.split.org': '10.0.0.8',
    localhost: '127.0.0.1',
  });
});

/** Every ordinary domain has its server at `SIP`. */
function directoryWith(peers = {}, call = []) {
  const quotas = createQuotas({ exemptLoopback: false });
  const dns = {
    resolveSrv: async (name) => [
      { name: name.replace('_sips._tcp', 'sip'), port: 5061, priority: 0, weight: 0 },
    ],
    resolve4: async () => [SIP],
    resolve6: async () => [],
  };
  const ordinary = new OrdinaryDomains(schema.shape.ordinary.parse({ call }), quotas, 'LISTED', dns);
  const get = async (domain) => peers[domain] && { domain, via: null, ca: domain, ...peers[domain] };
  const directory = new Directory({ get }, quotas, console, ordinary);
  return {
    dial: (uri) => directory.dial(readHop(uri)),
    async route(domain, hop = undefined, consent = undefined) {
      world.nodeHop[domain] = hop;
      return directory.route(domain, SOURCE, consent);
    },
  };
}

test.each([
  ['a stranger', undefined, `sips:${PUBLIC}`, PUBLIC],
  ['a stranger', undefined, `sip:${PUBLIC};transport=tcp`, undefined],
  ['a stranger', undefined, 'sips:127.0.0.1', undefined],
  ['a stranger', undefined, 'sips:inside.peer.org', undefined],
  ['a peer', 'https://peer.org', 'sips:other.org', WEB],
  ['a peer', 'https://peer.org', 'sips:inside.peer.org', undefined],
  ['a peer', 'https://peer.org', 'sips:localhost', undefined],
  ['a peer', 'https://peer.org', 'sips:[::ffff:10.0.0.7]', undefined],
  ['a peer', 'https://split.org', 'sips:sip.split.org', '10.0.0.8'],
  ['a peer', 'https://split.org', 'sips:10.0.0.7', undefined],
  ['a peer', 'https://10.0.0.8', 'sips:10.0.0.7', '10.0.0.7'],
  ['a peer', 'https://10.0.0.8', 'sips:127.0.0.1', undefined],
  ['a peer', 'https://127.0.0.1', 'sips:localhost', '127.0.0.1'],
  ['a peer', 'https://127.0.0.1', 'sips:[fe80::1]', undefined],
])('the document of %s at %s names %s, which leads to %s', async (_, url, hop, address) => {
  const { route, dial } = directoryWith(url && { 'far.org': { url } });
  expect(Boolean(await route('far.org', hop))).toBe(Boolean(address));
  expect((await dial(hop))?.address).toBe(address);
});

test.each([undefined, 'https://peer.org'])('a name is checked again when it is dialled: %s', async (url) => {
  const { route, dial } = directoryWith(url && { 'far.org': { url } });
  await route('far.org', 'sips:other.org');
  world.hosts['other.org'] = '10.0.0.7';
  expect(await dial('sips:other.org')).toBeUndefined();
});

const PEERS = {
  'far.org': { url: 'https://peer.org' },
  'other.org': { url: 'https://other.org' },
  'near.org': { url: 'https://near.org', via: 'sip:10.0.0.9:5061;transport=tls' },
};

test.each(['stranger.org', 'far.org'])("the document of %s changes no other domain's way", async (rival) => {
  for (const [domain, hop, place] of [
    ['old.org', 'sips:old.org', { address: SIP, ca: expect.arrayContaining(['LISTED']) }],
    ['other.org', 'sips:other.org', { address: WEB, ca: ['other.org'] }],
    ['near.org', 'sips:10.0.0.9', { address: '10.0.0.9', ca: expect.arrayContaining(['near.org']) }],
  ]) {
    for (const order of [
      [domain, rival],
      [rival, domain],
    ]) {
      const { route, dial } = directoryWith(PEERS, ['old.org']);
      const routes = {};
      for (const name of order) routes[name] = await route(name, hop, 'plain');
      expect(await dial(hop)).toMatchObject(place);
      if (domain === 'near.org') expect(routes[rival]).toBeUndefined();
    }
  }
});

test('under "*", a domain\'s own records outweigh a stranger\'s document', async () => {
  const { route, dial } = directoryWith({}, ['*']);
  await route('stranger.org', 'sips:other.org');
  expect(await dial(await route('other.org', undefined, 'chosen'))).toMatchObject({ address: SIP });
});

test("a stranger's records displace neither a listed domain's server nor a peer's", async () => {
  const { route, dial } = directoryWith(PEERS, ['old.org', '*']);
  await route('old.org', undefined, 'plain');
  await route('stranger.org', undefined, 'chosen');
  expect((await dial(`sips:${SIP}`)).ca).toContain('LISTED');
  world.hosts['sip.stranger.org'] = WEB;
  await route('far.org', 'sips:sip.stranger.org');
  expect(await dial('sips:sip.stranger.org')).toEqual({ address: WEB, ca: ['far.org'] });
});
