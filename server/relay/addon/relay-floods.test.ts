/** Strangers on TCP and TLS, each from a loopback address of its own. `src/relay/node/tests/quotas.rs` has UDP. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import { describe, expect, onTestFinished, test } from 'vitest';
import { selfSigned } from '../../sip/edge/testing/certificates.ts';
import { encode, MAGIC_COOKIE, Method } from '../client/stun.ts';
import type { Endpoint } from './relay.ts';
import * as kit from './testing/relays.ts';

const { eventually, HOST, listener, login, overStream, party, SECRET, start, talk } = kit;

const certificate = selfSigned('relay.test');
const listen = (['udp', 'tcp', 'tls'] as const).map((transport) => ({ transport, host: HOST, port: 0 }));
const access = { listen, secrets: [SECRET], certificate };
const allocate = encode(Method.allocate, Buffer.concat([MAGIC_COOKIE, randomBytes(12)]), []);
/** A record that promises 512 bytes (RFC 8446 section 5.1). */
const START_OF_HELLO = Buffer.from('16030102000100', 'hex');

async function stranger({ host, port }: Endpoint, localAddress: string) {
  // A reset is one way of being turned out.
  const socket = connect({ host, port, localAddress }).on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket;
}

const strangers = (count: number, ...where: Parameters<typeof stranger>) =>
  Promise.all(Array.from({ length: count }, () => stranger(...where)));

const clientHello = () =>
  new Promise<Buffer>((write) => {
    const tls = connectTls({ socket: new Duplex({ read() {}, write }) });
    onTestFinished(() => void tls.destroy());
  });

async function call(relay: kit.TestRelay) {
  return [
    await party(overStream(listener(relay, 'tcp')), login('one')),
    await party(overStream(listener(relay, 'tls'), { ca: certificate.cert }), login('one')),
  ] as const;
}

describe.skipIf(kit.unbuilt || process.platform !== 'linux')('beside strangers', { timeout: 60_000 }, () => {
  test('calls go on and begin while idle and half-sent connections are turned out', async () => {
    const relay = start('one', { access, limits: { allocations: 4 } });
    const running = await call(relay);
    const kinds = [
      ['tcp', Buffer.alloc(0)],
      ['tcp', allocate.subarray(0, 10)],
      ['tls', Buffer.alloc(0)],
      ['tls', START_OF_HELLO],
      ['tls', START_OF_HELLO],
    ] as const;
    let closed = 0;
    for (const [site, [transport, bytes]] of kinds.entries()) {
      for (const socket of await strangers(250, listener(relay, transport), `127.0.${site + 1}.1`)) {
        socket.on('close', () => closed++).write(bytes);
        socket.resume();
      }
    }
    await eventually(() => expect(closed).toBeGreaterThanOrEqual(1250 - 1024));
    await talk(...running);
    await talk(...(await call(relay)));
  });

  test('one address cannot use up the TLS handshakes', async () => {
    const relay = start('one', { access });
    const hello = await clientHello();
    for (const socket of await strangers(200, listener(relay, 'tls'), '127.0.1.1')) socket.write(hello);
    await eventually(() => expect(relay.stats().dropped.rate).toBeGreaterThan(0));
    await talk(...(await call(relay)));
  });

  test('a connection that sends request after request without allocating is closed', async () => {
    const relay = start('one', { access });
    const socket = await stranger(listener(relay, 'tcp'), '127.0.1.1');
    socket.resume().write(Buffer.concat(Array(33).fill(allocate)));
    await eventually(() => expect(socket.closed).toBe(true));
    expect(relay.stats().dropped.rate).toBe(1);
  });
});
