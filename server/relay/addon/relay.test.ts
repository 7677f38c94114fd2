import { once } from 'node:events';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { describe, expect, test } from 'vitest';
import { newAliasKey } from '../../../shared/relay/alias.ts';
import { selfSigned } from '../../sip/edge/testing/certificates.ts';
import { generateRelayKey, mintTurnCredential, type RelayConfig } from './relay.ts';
import * as kit from './testing/relays.ts';

const { eventually, HOST, listener, login, overStream, party, SECRET, start, talk, udpSocket } = kit;

const certificate = selfSigned('relay.test');
const listen = (['udp', 'tcp', 'tls'] as const).map((transport) => ({ transport, host: HOST, port: 0 }));
const access = { listen, secrets: [SECRET], certificate };

test("a credential's name shows only its expiry, and no two are alike", () => {
  const grant = { secret: SECRET, exit: 'exit.test', expires: 1_800_000_000 };
  for (const more of [{}, { exit: 'a', outside: true, aliasKey: newAliasKey(), member: 'user smith' }])
    expect(mintTurnCredential({ ...grant, ...more }).username).toMatch(/^1800000000:[\w-]{79}$/);
  expect(mintTurnCredential(grant)).not.toEqual(mintTurnCredential(grant));
  expect(() => mintTurnCredential({ ...grant, exit: 'a:outside' })).toThrow(/relay id/);
});

describe.skipIf(kit.unbuilt)('one relay', () => {
  test('joins allocations that one credential made over UDP, TCP and TLS', async () => {
    const [relay, credential] = [start('one', { access }), login('one')];
    const udp = await party(relay, credential);
    const tcp = await party(overStream(listener(relay, 'tcp'), { piece: 7 }), credential);
    const tls = await party(overStream(listener(relay, 'tls'), { ca: certificate.cert }), credential);
    const other = await party(overStream(listener(relay, 'tcp')), credential);
    for (const length of [0, 1, 201, 202, 203, 1500]) {
      await talk(udp, tcp, Buffer.alloc(length, 1));
      await talk(tls, other, Buffer.alloc(length, 2));
    }
    expect(relay.stats().gauges).toEqual({
      allocations: 4,
      exitSessions: 4,
      outsidePorts: 0,
      connections: 3,
    });

    await udp.release();
    for (const each of [tcp, tls, other]) each.close();
    await eventually(() => expect(Object.values(relay.stats().gauges)).toEqual([0, 0, 0, 0]));
  });

  test('serves IPv6', async (context) => {
    const addresses = Object.values(networkInterfaces()).flat();
    context.skip(!addresses.some((each) => each?.address === '::1'), 'this machine has no ::1');
    const [access, exit] = [start('access', {}, '::1'), start('exit', {}, '::1')];
    await kit.join([access, exit], [[access, exit]]);
    const [a, b] = [await party(access, login('exit')), await party(exit, login('exit'))];
    expect(a.relayed.host).toBe('::1');
    await talk(a, b);
  });

  test('gives out the advertised address', async () => {
    const relay = start('one', { exit: { addresses: [{ bind: HOST, advertise: '127.9.9.9' }] } });
    const [a, b] = [await party(relay, login('one')), await party(relay, login('one'))];
    expect(a.relayed.host).toBe('127.9.9.9');
    await talk(a, b);
  });

  test('reaches an outside peer once it is permitted, from a port that it then frees', async () => {
    const peer = await udpSocket();
    const relay = kit.startWithPorts('one', 1);
    const client = await party(relay, login('one', { outside: true }));
    await expect(party(relay, login('one', { outside: true }))).rejects.toMatchObject({ status: 508 });
    await party(relay, login('one'));
    await client.bind(peer.at);
    client.send(Buffer.from('refused'));
    await eventually(() => expect(relay.stats().dropped.peer).toBe(1));

    relay.update({ permittedPeers: [HOST] });
    client.send(Buffer.from('out'));
    peer.send('in', client.relayed.port, HOST);
    await eventually(() => expect([peer.heard, client.heard].map(String)).toEqual(['out', 'in']));
    await client.release();
    expect((await party(relay, login('one', { outside: true }))).relayed).toEqual(client.relayed);
  });

  test('takes a new certificate and new secrets, and keeps its calls', async () => {
    const relay = start('one', { access });
    const overTls = (ca: string) => overStream(listener(relay, 'tls'), { ca });
    const before = await party(overTls(certificate.cert), login('one'));
    const [renewed, secret] = [selfSigned('relay.test'), 'another secret of the home'];
    expect(() => relay.update({ certificate: { ...renewed, key: certificate.key }, secrets: [] })).toThrow(
      /belong/,
    );
    await party(relay, login('one'));

    relay.update({ certificate: renewed, secrets: [secret] });
    await expect(party(relay, login('one'))).rejects.toMatchObject({ status: 401 });
    await talk(before, await party(overTls(renewed.cert), login('one', { secret })));
  });

  test.each(['tcp', 'tls'] as const)(
    'closes a %s connection that speaks something else',
    async (transport) => {
      const relay = start('one', { access });
      const socket = connect(listener(relay, transport)).resume();
      socket.write('GET / HTTP/1.1\r\n\r\n');
      await once(socket, 'close');
      expect(relay.stats().gauges.connections).toBe(0);
    },
  );

  test('frees its ports when it is closed', () => {
    const relay = start('one');
    const again = () => start('one', { access: { listen: relay.listening.turn, secrets: [] } });
    expect(again).toThrow(expect.objectContaining({ code: 'relay_listen' }));
    relay.close();
    relay.close();
    expect(relay.stats).toThrow(expect.objectContaining({ code: 'relay_closed' }));
    expect(again().listening.turn).toEqual(relay.listening.turn);
  });

  const stranger = { id: 'other', publicKey: generateRelayKey().publicKey };
  test.each<[Partial<RelayConfig>, RegExp]>([
    [{ id: 'A:b' }, /relay id/],
    [{ privateKey: 'short' }, /32 bytes/],
    [{ linkListen: [{ host: 'localhost', port: 0 }] }, /IPv4 or IPv6/],
    [{ linkListen: [{ host: HOST, port: 65_536 }] }, /port/],
    [{ access: { listen, secrets: [SECRET] } }, /needs a certificate/],
    [{ access: { listen: [], secrets: ['short'] } }, /16 characters/],
    [{ exit: { addresses: [{ bind: '0.0.0.0' }] } }, /advertises/],
    [{ exit: { addresses: [], ports: { first: 2000, last: 1999 } } }, /ports/],
    [{ exit: { addresses: [], permittedPeers: ['10.0.0.0/33'] } }, /CIDR/],
    [{ limits: { allocations: 1.5 } }, /limit/],
    [{ network: { relays: [], links: [], longestPath: 8 } }, /2 to 7/],
    [{ network: { relays: [{ ...stranger, id: 'one' }], links: [] } }, /another key/],
    [{ network: { relays: [{ ...stranger, publicKey: 'A'.repeat(43) }], links: [] } }, /not usable/],
    [{ network: { relays: [stranger], links: [{ between: ['other', 'none'], cost: 1 }] } }, /two different/],
    [{ id: 7 as never }, /id/],
  ])('refuses bad settings: %#', (changes, message) => {
    expect(() => start('one', changes)).toThrow(
      expect.objectContaining({ code: 'relay_config', message: expect.stringMatching(message) }),
    );
  });
});
