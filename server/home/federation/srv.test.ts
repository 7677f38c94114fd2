import { expect, test } from 'vitest';
import { schema } from '../../base/config/schema.ts';
import { inAnyOf } from '../../base/network/address-guard.ts';
import { createQuotas } from '../../storage/state/quotas.ts';
import { consentOf, OrdinaryDomains } from './ordinary.ts';
import { inOrder, locate } from './srv.ts';

/** Nothing is sent to any of these addresses: the resolver is a table, and nothing dials. */
const [PUBLIC, OTHER, PRIVATE] = ['93.184.216.34', '93.184.216.35', '10.0.0.7'];
const SOURCE = '198.51.100.1';

const record = (name, port, priority = 0, weight = 0) => ({ name, port, priority, weight });

function zone(entries) {
  const asked = [];
  const query = (type) => async (name) => {
    asked.push(name);
    const answer = entries[`${type} ${name}`] ?? 'ENODATA';
    if (typeof answer === 'string') throw Object.assign(new Error(name), { code: answer });
    return answer;
  };
  return { asked, resolveSrv: query('SRV'), resolve4: query('A'), resolve6: query('AAAA') };
}

function domains(settings, entries) {
  const dns = zone(entries);
  const quotas = createQuotas({ exemptLoopback: false });
  return { dns, ordinary: new OrdinaryDomains(schema.shape.ordinary.parse(settings), quotas, 'PEM', dns) };
}

test('records go by priority, and within one in proportion to weight', () => {
  const records = [record('last', 1, 20, 900), record('light', 1, 10, 1), record('heavy', 1, 10, 3)];
  let state = 1;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const orders = Array.from({ length: 4000 }, () => inOrder(records, random).map(({ name }) => name));
  expect(orders.every((order) => order[2] === 'last')).toBe(true);
  expect(orders.filter(([first]) => first === 'heavy').length / orders.length).toBeCloseTo(0.75, 1);
});

const tcpOnly = { 'SRV _sip._tcp.a.org': [record('sip.a.org', 5070)], 'A sip.a.org': [PUBLIC] };

test.each([
  ['the first transport that has records', tcpOnly, ['tls', 'tcp'], 'tcp', [`${PUBLIC}:5070`]],
  ['no transport that the operator did not allow', tcpOnly, ['tls'], 'tls', []],
  [
    "the domain's own address, without records",
    { 'A a.org': [OTHER] },
    ['tls', 'udp'],
    'tls',
    [`${OTHER}:5061`],
  ],
  [
    'nothing for the target "."',
    { 'SRV _sips._tcp.a.org': [record('', 0)], 'A a.org': [OTHER] },
    ['tls'],
    'tls',
    [],
  ],
])('it takes %s', async (_, entries, transports, transport, places) => {
  const found = await locate(zone(entries), 'a.org', transports, () => true);
  expect([found.transport, found.servers.map(({ address, port }) => `${address}:${port}`)]).toEqual([
    transport,
    places,
  ]);
});

test('a resolver that fails does not lead to a transport in the clear', async () => {
  const entries = { ...tcpOnly, 'SRV _sips._tcp.a.org': 'ESERVFAIL' };
  const { ordinary } = domains({ call: ['a.org'], transports: ['tls', 'tcp'] }, entries);
  expect(await ordinary.route('a.org', SOURCE)).toBeUndefined();
});

const mixed = {
  'SRV _sips._tcp.a.org': [
    record('inside.a.org', 5071, 0),
    record('sip.a.org', 5072, 1),
    record('b.org', 5073, 2),
  ],
  'A inside.a.org': [PRIVATE],
  'A sip.a.org': [PUBLIC],
  'A b.org': [OTHER],
};
const tls = (host, port) => ({ transport: 'tls' as const, host, port });

test.each([
  ['listed', { call: ['a.org'] }, 5072],
  ['listed, with its range permitted', { call: ['a.org'], permitted_addresses: ['10.0.0.0/24'] }, 5071],
  ['under "*", whatever is permitted', { call: ['*'], permitted_addresses: ['10.0.0.0/24'] }, 5072],
])('a private address passes the guard only as the operator says: %s', async (_, settings, port) => {
  const { ordinary } = domains(settings, mixed);
  expect(await ordinary.route('a.org', SOURCE)).toBe(`sip:a.org:${port};transport=tls`);
  const { address, others } = await ordinary.dial(tls('a.org', port));
  const tried = [address, ...others.map((other) => other.address)];
  expect(tried).toEqual([...(port === 5071 ? [PRIVATE] : []), PUBLIC, OTHER]);
  expect((await ordinary.dial(tls(PRIVATE, 5071)))?.address).toBe(port === 5071 ? PRIVATE : undefined);
});

test("a stranger's records get no private CA, and do not say where another domain is", async () => {
  const { ordinary } = domains({ call: ['*'] }, mixed);
  await ordinary.route('a.org', SOURCE);
  expect(await ordinary.dial(tls('sip.a.org', 5072))).toEqual({ address: PUBLIC, port: 5072 });
  expect(await ordinary.dial(tls('b.org', 5073))).toBeUndefined();
});

test("a listed domain's server can be dialled again for a call that it began", async () => {
  const { ordinary } = domains({ call: ['a.org'] }, mixed);
  expect(await ordinary.dial(tls('sip.a.org', 5072))).toMatchObject({
    address: PUBLIC,
    ca: expect.arrayContaining(['PEM']),
  });
  expect(await ordinary.dial(tls('sip.a.org', 22))).toBeUndefined();
});

test('private names are not looked up for strangers, and look-ups have a quota', async () => {
  const { ordinary, dns } = domains({ call: ['*'] }, {});
  await ordinary.route('printer.local', SOURCE);
  expect(dns.asked).toEqual([]);
  for (let index = 0; index < 70; index++) await ordinary.route(`d${index}.org`, SOURCE);
  expect(dns.asked.filter((name) => name.startsWith('_sips'))).toHaveLength(60);
});

test('a device has look-ups of its own, and their count does not show what others have looked up', async () => {
  const { ordinary } = domains({ call: ['*'] }, { 'A far.org': [PUBLIC] });
  const routeFor = (device) => ordinary.route('far.org', { address: SOURCE, device });
  for (let count = 0; count < 60; count++) expect(await routeFor('first')).toBeDefined();
  expect(await routeFor('first')).toBeUndefined();
  expect(await routeFor('second')).toBeDefined();
});

test.each([
  ['a sealed target, even by choice', '~me', '~you', '1', []],
  ['a sealed caller who did not choose', '~me', 'you', undefined, []],
  ['a sealed caller who chose', '~me', 'you', '1', ['listed.org', 'any.org']],
  ['a plain phone', 'me', 'you', undefined, ['listed.org']],
])('a call with %s', (_, from, to, choice, reached) => {
  const request = { method: 'INVITE', headers: { 'sotto-ordinary': choice } };
  const consent = consentOf(request, { user: from, domain: 'home.org' }, { user: to, domain: 'far.org' });
  const served = (call) =>
    ['listed.org', 'any.org'].filter((name) => domains({ call }, {}).ordinary.serves(name, consent));
  expect([served(['listed.org', '*']), served([])]).toEqual([reached, []]);
});

test('ranges hold their own addresses, in either family', () => {
  const ranges = ['10.0.0.0/24', '192.168.1.7', 'fd00::/64'];
  const inside = ['10.0.0.9', '::ffff:10.0.0.9', '192.168.1.7', 'fd00::1'];
  expect([...inside, '10.0.1.9', '192.168.1.8', '::1'].filter(inAnyOf(ranges))).toEqual(inside);
});
