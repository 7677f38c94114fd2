import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eventually, talk, unbuilt } from '../native/testing/relays.ts';
import * as hosting from '../testing/hosting.ts';
import { connect } from '../testing/phone.ts';
import { lacks } from '../testing/programs.ts';
import { nginx } from '../testing/proxies.ts';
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

    // Only this process grows older, and only until it has ordered.
    const orders = () => pebble.daemon.output.match(/Added order/g).length;
    expect(orders()).toBe(1);
    onTestFinished(() => void vi.useRealTimers());
    vi.setSystemTime(Date.now() + LIFETIME_SECONDS * 700);
    await eventually(() => expect(orders(), home.logs.join('')).toBe(2));
    vi.useRealTimers();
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
    await expect(home.restart()).rejects.toThrow(
      /gave no certificate: .*Failed to connect.* reach its TCP port 443/,
    );
    await pebble.daemon.stop();
    await expect(home.restart()).rejects.toThrow(/ECONNREFUSED.* Check acme.directory/);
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
