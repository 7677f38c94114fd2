import { X509Certificate } from 'node:crypto';
import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, talk, unbuilt } from '../../relay/addon/testing/relays.ts';
import * as hosting from '../../testing/hosting.ts';
import { connect } from '../../testing/phone.ts';
import { lacks } from '../../testing/programs.ts';
import { nginx } from '../../testing/proxies.ts';
import { readAcmeState } from './acme-state.ts';
import { LIFETIME_SECONDS, startPebble } from './testing/pebble.ts';

const { hostedHome, NAME, PUBLIC, phoneAt, relayedAt, serialAt, SINGLE_PORT, SIP_NAME, TURN_NAME } = hosting;
const QUICK_KEYS = '[tls]\nkey_type = "ecdsa"\n';

test.skipIf(unbuilt || lacks('pebble'))(
  'with one port open, a certificate is ordered, renewed during a call, and kept (needs pebble)',
  async () => {
    let pebble;
    const home = await hostedHome(async ({ folder, base }) => {
      pebble = await startPebble(folder, base + 20, { httpPort: base + 29, tlsPort: base + 1 });
      return SINGLE_PORT + pebble.settings + QUICK_KEYS;
    });
    home.ca = pebble.root;
    const { https } = home.ports;
    const { folder, config } = home.domain;
    const serials = () => Promise.all([NAME, SIP_NAME, TURN_NAME].map((name) => serialAt(home, https, name)));
    const [first] = await serials();
    expect(home.document.ca).toBeUndefined();
    expect((await stat(join(folder, 'acme.json'))).mode & 0o077).toBe(0);

    const [caller, callee] = [
      await phoneAt(home, 'wss', https, NAME),
      await phoneAt(home, 'tls', https, SIP_NAME),
    ];
    const { answer } = await connect(caller, callee);
    const [a, b] = [await relayedAt(home, https, TURN_NAME), await relayedAt(home, https, TURN_NAME)];
    await talk(a, b);

    // This CA suggests no window, and two thirds of the certificate's life pass on its clock.
    const { front } = pebble;
    expect(front.orders).toHaveLength(1);
    front.aheadMs = LIFETIME_SECONDS * 700;
    await eventually(() => expect(front.orders.length, home.logs.join('')).toBeGreaterThan(1));
    front.aheadMs = 0;
    expect(front.orders[1].replaces).toBeUndefined();
    await eventually(() => expect(home.logs.join('')).toContain('The certificate is renewed'));
    const [second, ...others] = await serials();
    expect([second === first, ...others]).toEqual([false, second, second]);

    await talk(a, b);
    const bye = caller.inDialog(answer, 'BYE');
    callee.respond(await callee.receive('BYE'), 200);
    expect((await bye.final()).status).toBe(200);

    // A name that the CA cannot validate stops the start, and spoils nothing that is stored.
    Object.assign(config.acme, { names: [`www.${NAME}`] });
    config.ports.https += 27;
    await expect(home.restart()).rejects.toMatchObject({
      exitCode: 78,
      message: expect.stringMatching(/gave no certificate: .*Failed to connect.* reach its TCP port 443/),
    });
    await pebble.daemon.stop();
    config.acme.names = [];
    await home.restart();
    expect(await serialAt(home, config.ports.https, NAME)).toBe(second);

    await writeFile(join(folder, 'acme.json'), '{');
    await expect(home.restart()).rejects.toThrow('acme.json is damaged');
  },
  90_000,
);

test.skipIf(lacks('pebble') || lacks('nginx'))(
  'behind a proxy, the CA is answered over HTTP (needs pebble and nginx)',
  async () => {
    let pebble;
    const home = await hostedHome(async ({ folder, base }) => {
      pebble = await startPebble(folder, base + 20, { httpPort: base + 26, tlsPort: base + 25 });
      await nginx({ folder, port: base + 25, upstream: base });
      return `${PUBLIC}[proxy]\ntrusted = ["127.0.0.1"]\n${pebble.settings}${QUICK_KEYS}`;
    });
    home.ca = pebble.root;
    expect((await phoneAt(home, 'tls', home.ports.sips, NAME)).registration.status).toBe(200);
  },
);

const problem = (type) => JSON.stringify({ type: `urn:ietf:params:acme:error:${type}`, detail: type });

/** `prepare` gets the CA's front before the first order. */
async function homeWithCa(prepare) {
  let pebble;
  const home = await hostedHome(async ({ folder, base }) => {
    pebble = await startPebble(folder, base + 20, { httpPort: base + 29, tlsPort: base + 1 });
    prepare(pebble.front);
    return PUBLIC + pebble.settings + QUICK_KEYS;
  });
  const logged = (msg) => home.logs.map((line) => JSON.parse(line)).filter((line) => line.msg === msg);
  return { home: Object.assign(home, { ca: pebble.root }), front: pebble.front, logged };
}

test.skipIf(lacks('pebble')).each([
  ['a 503', { path: '/order-plz', status: 503, headers: { 'retry-after': '2' }, body: '<h1>Down</h1>' }, 2],
  ['a rate limit', { path: '/finalize-order', status: 429, body: problem('rateLimited') }, 1],
  ['a page about maintenance', { path: '/dir', status: 200, body: '<h1>Back soon</h1>' }, 1],
])('after %s, the first order is tried again (needs pebble)', async (_, fault, seconds) => {
  const { home, logged } = await homeWithCa((front) => front.faults.push(fault));
  expect(logged('The order will be tried again')).toMatchObject([{ seconds }]);
  expect(await serialAt(home, home.ports.https, NAME)).toBeTruthy();
});

test.skipIf(lacks('pebble'))('a CA that moves its window gets an order at once (needs pebble)', async () => {
  const windowAt = (ms) => ({ start: new Date(Date.now() + ms), end: new Date(Date.now() + ms + 1000) });
  const { home, front, logged } = await homeWithCa((front) => (front.window = windowAt(3_600_000)));
  const { folder, config } = home.domain;

  async function renewal(...faults) {
    const { cert } = (await readAcmeState(folder, config)).certificate;
    const [orders, renewals] = [front.orders.length, logged('The certificate is renewed').length];
    front.faults.push(...faults);
    front.window = windowAt(-60_000);
    await eventually(() => expect(front.orders.length).toBeGreaterThan(orders));
    front.window = windowAt(3_600_000);
    await eventually(() => expect(logged('The certificate is renewed')).toHaveLength(renewals + 1));
    return {
      old: new X509Certificate(cert),
      replaced: front.orders.slice(orders).map(({ replaces }) => replaces),
    };
  }

  await eventually(() => expect(front.asked.length).toBeGreaterThan(1));
  expect(front.orders).toHaveLength(1);
  const { old, replaced } = await renewal();
  expect(new Set(replaced)).toEqual(new Set([front.asked[0]]));
  const [keyId, serial] = front.asked[0].split('.').map((part) => Buffer.from(part, 'base64url'));
  expect(BigInt(`0x${serial.toString('hex')}`)).toBe(BigInt(`0x${old.serialNumber}`));
  // In DER, the identifier is tag [0], its length and its bytes.
  expect(old.raw.includes(Buffer.from([0x80, keyId.length, ...keyId]))).toBe(true);

  const again = await renewal({ path: '/order-plz', status: 409, body: problem('alreadyReplaced') });
  expect([again.replaced[0], again.replaced.at(-1)]).toEqual([expect.any(String), undefined]);
});
