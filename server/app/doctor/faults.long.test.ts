/** The faults that take a running server, or a wait for an answer that never comes. */
import { createSocket } from 'node:dgram';
import { expect, onTestFinished, test, vi } from 'vitest';
import { generateRelayKey } from '../../relay/addon/relay.ts';
import { unbuilt } from '../../relay/addon/testing/relays.ts';
import { startHome } from '../../testing/home.ts';
import { NAME, PUBLIC, SINGLE_PORT } from '../../testing/hosting.ts';
import { lacks } from '../../testing/programs.ts';
import { nginx } from '../../testing/proxies.ts';
import { checkDocument, checkPorts } from './ports.ts';
import { DAY_MS, examine, problems, shiftClock, start, subjectOf, webServer } from './testing/subjects.ts';

async function other() {
  const home = await startHome('miniluv.test');
  onTestFinished(home.close);
  return home;
}

function udpAt(port) {
  const socket = createSocket('udp4').bind(port, '127.0.0.1');
  onTestFinished(() => void socket.close());
  return socket;
}

test('ports, as if NAT led elsewhere', async () => {
  const [home, stranger] = await Promise.all([start(SINGLE_PORT), other()]);
  const reach = home.domain.config.public;
  const ports = (more = {}) => problems(checkPorts(subjectOf(home, more)));
  expect(await ports({ domain: { ...home.domain, keys: stranger.domain.keys } })).toEqual([
    'fault page_other',
  ]);
  reach.sip_name = NAME;
  expect(await ports()).toEqual(['fault sip_other']);
  reach.port = home.ports.http + 20;
  expect(await ports()).toEqual(Array(2).fill('fault port_closed'));
  const documentAt = async (origin) => (await checkDocument(subjectOf(home), origin)).code;
  expect([await documentAt(home.url), await documentAt(stranger.url)]).toEqual(['ok', 'document_missing']);
});

test('a server that is stopped, with other programs on its ports, and one that is not ready', async () => {
  const home = await start(PUBLIC);
  await home.stop();
  let body = 'It works!';
  await webServer((_, response) => response.end(body), home.ports.http);
  udpAt(home.ports.sip);
  expect(await problems(examine(home), 'server')).toEqual([
    'fault server_stopped',
    'fault port_taken',
    'fault port_taken',
  ]);
  body = 'not ready: redis';
  expect(await problems(examine(home, { patienceMs: 500 }), 'server')).toEqual(['fault server_unready']);
});

test('peers', async () => {
  const [home, peer] = await Promise.all([start(PUBLIC), other()]);
  const { peers } = home.domain;
  const [unused, https] = [`127.0.0.1:${home.ports.http + 20}`, `https://127.0.0.1:${peer.ports.https}`];
  const stale = await webServer((_, response) => response.end(JSON.stringify(peer.document)));
  for (const [options, expected] of [
    [{ url: `http://${unused}` }, 'fault peer_unreachable'],
    [{ url: https }, 'fault peer_certificate'],
    [{ url: home.url }, 'fault peer_document'],
    [{ url: https, ca: peer.ca, via: `sip:${unused};transport=tcp` }, 'fault peer_sip'],
    [{ url: https, ca: peer.ca, via: `sips:127.0.0.1:${home.ports.sips}` }, 'fault peer_certificate'],
    [{ url: peer.url, via: `sip:${unused}` }, 'skipped peer_udp'],
  ]) {
    await peers.add(peer.name, options);
    expect(await problems(examine(home), 'peers')).toEqual([expected]);
  }
  await peers.add(peer.name, { url: stale });
  shiftClock(2 * DAY_MS);
  expect(await problems(examine(home), 'peers')).toEqual(['fault peer_expired']);
});

test.skipIf(unbuilt)('relays', async () => {
  const home = await start(PUBLIC);
  const { config, relays, db } = home.domain;
  const found = () => problems(examine(home), 'relays');
  const site = {
    address: '127.0.0.1',
    roles: ['access'],
    ports: { ...home.ports, turn: home.ports.http + 20 },
  };

  await relays.invite('invited', site, []);
  for (const name of ['isolated', 'silent']) {
    const invitation = await relays.invite(name, site, []);
    await relays.join({ invitation, publicKey: generateRelayKey().publicKey, password: name });
  }
  await relays.record('isolated', []);
  expect(await found()).toEqual(['warning relay_invited', 'fault relay_isolated', 'fault relay_silent']);
  await db.deleteFrom('relays').where('name', '!=', 'home').execute();

  // On a clock that is behind, credentials are born expired.
  shiftClock(-DAY_MS / 4);
  await relays.record('home', []);
  expect(await found()).toEqual(Array(3).fill('fault relay_refused'));
  vi.useRealTimers();
  await relays.record('home', []);

  // A firewall that stops TCP, and passes STUN over UDP but no data.
  const [firewall, inner] = [udpAt(site.ports.turn), new Map()];
  firewall.on('message', (bytes, { port }) => {
    if (!inner.has(port))
      inner.set(
        port,
        udpAt(0).on('message', (answer) => firewall.send(answer, port, '127.0.0.1')),
      );
    if (bytes[0] < 0x40) inner.get(port).send(bytes, home.ports.turn, '127.0.0.1');
  });
  await db
    .updateTable('relays')
    .set({ site: JSON.stringify({ ...site, roles: ['access', 'exit'] }) })
    .execute();
  expect(await found()).toEqual(['fault relay_lost', 'fault port_closed']);

  await home.restart();
  config.public.host = 'minitrue.org';
  expect(await found()).toEqual(['warning relay_private']);
  config.public.host = NAME;

  config.relay.embedded = false;
  await home.restart();
  expect(await found()).toEqual(['fault relay_none']);
});

test.skipIf(lacks('nginx'))('a proxy: each line that its configuration must have (needs nginx)', async () => {
  const home = await start(({ base }) => `${PUBLIC}port = ${base + 20}\n[proxy]\ntrusted = ["127.0.0.1"]\n`);
  const { folder, config } = home.domain;
  async function behind(edit?) {
    const proxy = await nginx({ folder, port: config.public.port, upstream: home.ports.http }, edit);
    return problems(checkPorts(subjectOf(home))).finally(() => proxy.stop());
  }
  expect(await behind()).toEqual([]);
  expect(await behind((text) => text.replace(/.*X-Forwarded-For.*/, ''))).toEqual(['fault proxy_forgeable']);
  expect(await behind((text) => text.replace(/.*Upgrade.*/, ''))).toEqual(['fault proxy_websocket']);
  config.proxy.trusted = ['127.0.0.2'];
  await home.restart();
  expect(await behind()).toEqual(['fault proxy_untrusted']);
});
