import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { CHANNEL_PROTOCOL, channelUrlOf } from '../../../shared/api/entry.ts';
import { ROUTES } from '../../../shared/api/home.ts';
import { Channel } from '../../../shared/entry/channel.ts';
import { startPebble } from '../../http/acme/testing/pebble.ts';
import { eventually, party, talk, unbuilt } from '../../relay/addon/testing/relays.ts';
import { overConnection } from '../../relay/client/turn-client.ts';
import { startHome } from '../../testing/home.ts';
import { handshake, page } from '../../testing/hosting.ts';
import { lacks } from '../../testing/programs.ts';
import { entryFor } from './testing/entries.ts';

const [NAME, TURN_NAME] = ['porch.test', 'turn.porch.test'];

test.skipIf(unbuilt || lacks('pebble'))(
  'an entry orders its certificate, and serves the page, channels and TURN on one port (needs pebble)',
  async () => {
    const home = await startHome('minitrue.test');
    onTestFinished(home.close);
    const trust = { ca: '' };
    const hosting = { public: { host: NAME, bind: '127.0.0.1', turn_name: TURN_NAME } };
    const entry = await entryFor([home], hosting, async (config, data, base) => {
      const pebble = await startPebble(data, base + 20, { httpPort: base + 29, tlsPort: base + 1 });
      config.acme = { directory: pebble.front.directory, ca: 'pebble-ca.pem', names: [] };
      trust.ca = pebble.root;
    });
    onTestFinished(entry.close);
    const { https } = entry.ports;

    const { relayUrls } = JSON.parse((await page(trust, https, ROUTES.service, { servername: NAME })).body);
    expect(relayUrls).toContain(`turns:${TURN_NAME}:${https}?transport=tcp`);
    const url = channelUrlOf(`https://127.0.0.1:${https}`, home.name);
    const channel = new Channel(
      new WebSocket(url, CHANNEL_PROTOCOL, { ...trust, servername: NAME }),
      entry.pinned[home.name],
    );
    onTestFinished(() => channel.close());
    const { username, password } = await home.domain.devices.addPhone((await home.addUser()).user);
    const question = {
      method: 'POST',
      path: ROUTES.relays,
      authorization: `Basic ${btoa(`${username}:${password}`)}`,
    };
    await eventually(async () => {
      for (const { reaches } of (await home.domain.relays.plan()).members) expect(reaches).toHaveLength(1);
    });
    const { body } = await channel.ask(question, Buffer.from(JSON.stringify({ domain: home.name })));
    const [{ call }] = JSON.parse(Buffer.from(body).toString()).access;
    const allocate = async () => party(overConnection(await handshake(trust, https, TURN_NAME)), call);
    await talk(await allocate(), await allocate());
  },
);
