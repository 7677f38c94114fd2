import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { Duplex } from 'node:stream';
import { expect, test } from 'vitest';
import { ROUTES } from '../../../shared/api/home.ts';
import { party, talk as relay, unbuilt } from '../../relay/addon/testing/relays.ts';
import * as stun from '../../relay/client/stun.ts';
import { overUdp } from '../../relay/client/turn-client.ts';
import * as hosting from '../../testing/hosting.ts';
import { talk } from '../../testing/phone.ts';

const { FILES, hostedHome, NAME, page, phoneAt, relayedAt, SINGLE_PORT, SIP_NAME, TURN_NAME } = hosting;

const start = (settings, address?) =>
  hostedHome(async ({ folder }) => {
    await hosting.writeCertificate(folder);
    return settings + FILES;
  }, address);

/** The address that the relay sees, by a Binding request. */
async function seenBy({ socket }) {
  const id = Buffer.concat([stun.MAGIC_COOKIE, randomBytes(12)]);
  socket.write(stun.encode(stun.Method.binding, id, []));
  const [response] = await once(socket, 'data');
  return stun.decodeAddress(stun.attributesOf(response).get(stun.Attribute.mapped), id);
}

/** Sends its first bytes in two packets. */
function stammering(port) {
  const raw = connect({ host: '127.0.0.1', port, noDelay: true });
  const stream = new Duplex({
    read() {},
    write(bytes, _, done) {
      if (raw.bytesWritten > 0) raw.write(bytes, done);
      else raw.write(bytes.subarray(0, 20), () => setTimeout(() => raw.write(bytes.subarray(20), done), 20));
    },
  }).on('close', () => raw.destroy());
  raw.on('data', (bytes) => stream.push(bytes)).on('error', () => {});
  return stream;
}

test.skipIf(unbuilt)('one port serves the page, SIP and TURN by name, and each sees the client', async () => {
  const home = await start(`${SINGLE_PORT}port = 443\n`);
  const { https } = home.ports;
  const from = { localAddress: '127.0.0.9' };

  for (const hello of [{ servername: NAME }, { servername: '', ALPNProtocols: ['http/1.1'] }])
    expect((await page(home, https, '/healthz', hello)).body).toBe('ok\n');
  expect((await phoneAt(home, 'tls', https, '')).registration.status).toBe(200);

  const phone = await phoneAt(home, 'tls', https, SIP_NAME, from);
  expect(phone.registration.status).toBe(200);
  expect(phone.registration.get('Via')).toContain('received=127.0.0.9');
  const { invite } = await talk(await phoneAt(home, 'wss', https, NAME), phone);

  const a = await relayedAt(home, https, TURN_NAME, from);
  expect(await seenBy(a)).toEqual({ host: '127.0.0.9', port: a.socket.localPort });
  await relay(a, await relayedAt(home, https, TURN_NAME, { socket: stammering(https) }));

  // Everyone is told of that port, as it is outside the NAT.
  expect(home.document.sip).toBe(`sip:${SIP_NAME}:443;transport=tls`);
  expect(invite.get('Contact')).toContain(`${SIP_NAME}:443;transport=tls`);
  expect(a.urls.at(-1)).toBe(`turns:${TURN_NAME}:443?transport=tcp`);
  expect((await home.addUser()).inviteUrl).toMatch(`https://${NAME}/`);

  // Neither a client that speaks no TLS nor one that stays silent outlives the server.
  const [plain, silent] = [connect(https, '127.0.0.1'), connect(https, '127.0.0.1')];
  await once(plain.end('GET / HTTP/1.1\r\n\r\n').resume(), 'close');
  await Promise.all([home.stop(), once(silent.resume(), 'close'), once(a.socket, 'close')]);
});

const lacksIPv6 = !networkInterfaces().lo?.some(({ address }) => address === '::1');

test.skipIf(unbuilt || lacksIPv6)('a server on IPv6 alone serves the page, and relays', async () => {
  const home = await start(SINGLE_PORT.replace('127.0.0.1', '::1'), '::1');
  const { https, turn } = home.ports;
  const host = '::1';
  expect(JSON.parse((await page(home, https, '/healthz/source', { host })).body).address).toBe(host);

  const a = await relayedAt(home, https, TURN_NAME, { host });
  expect([a.relayed.host, (await seenBy(a)).host, a.urls[0]]).toEqual([
    host,
    host,
    `turn:[::1]:${turn}?transport=udp`,
  ]);
  const as = await home.domain.devices.addPhone((await home.addUser()).user);
  const { access } = await (await home.api(ROUTES.relays, { as, body: { domain: NAME } })).json();
  await relay(a, await party(overUdp({ host, port: turn }), access[0].call));
});
