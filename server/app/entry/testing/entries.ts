/** An entry in this process, and clients of it. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { reservePorts } from '../../../../e2e/support/ports.ts';
import { CHANNEL_PROTOCOL, channelUrlOf } from '../../../../shared/api/entry.ts';
import { fromUtf8, utf8 } from '../../../../shared/base/bytes.ts';
import { Channel } from '../../../../shared/entry/channel.ts';
import { portsFrom } from '../../../base/config/config.ts';
import { createLog } from '../../../base/log.ts';
import { formatToken, homeOf } from '../../../relay/token.ts';
import { entryConfigOf } from '../config.ts';
import { startEntry } from '../index.ts';
import { addHome } from '../state.ts';

/** `configure` may change the settings. It is given the entry's folder and its port base. */
export async function entryFor(homes, hosting = {}, configure = async (_config, _data, _base) => {}) {
  const [data, ports] = [await mkdtemp(join(tmpdir(), 'sotto-')), await reservePorts()];
  const config = entryConfigOf({ relay: { address: '127.0.0.1' }, ...hosting }, ports.base);
  config.tls.key_type = 'ecdsa';
  await configure(config, data, ports.base);
  const url = `http://127.0.0.1:${ports.base}`;
  const pinned = {};
  async function add({ domain }, name = 'porch') {
    const { turn, link, media } = portsFrom(ports.base);
    const site = { address: '127.0.0.1', roles: ['access'], ports: { turn, link, media }, entry: url };
    const token = formatToken({
      home: await homeOf(domain),
      invitation: await domain.relays.invite(name, site),
    });
    const { key } = await addHome(data, token);
    pinned[domain.config.domain] = { domain: domain.config.domain, key };
    return token;
  }
  for (const home of homes) await add(home);
  const logs = [];
  const running = await startEntry({ data, config, log: createLog({ write: (line) => logs.push(line) }) });

  const socketTo = (domain, options = {}) =>
    new WebSocket(channelUrlOf(url, domain), CHANNEL_PROTOCOL, options);

  function channelTo({ name }, options = {}) {
    const channel = new Channel(socketTo(name, options), pinned[name]);
    onTestFinished(() => channel.close());
    async function api(
      method,
      path,
      { json = undefined, as = undefined, bytes = json && utf8(JSON.stringify(json)) } = {},
    ) {
      const authorization = as && `Basic ${btoa(`${as.username}:${as.password}`)}`;
      const answer = await channel.ask({ method, path, authorization }, bytes);
      const text = answer && fromUtf8(answer.body);
      return answer && { status: answer.status, text, json: () => JSON.parse(text) };
    }
    return Object.assign(channel, { api });
  }

  async function close() {
    await running.close();
    await ports.release();
    await rm(data, { recursive: true });
  }
  return { ...running, url, data, ports: config.ports, logs, pinned, add, socketTo, channelTo, close };
}

/** The status with which a WebSocket is answered. */
export const statusOf = (socket) =>
  new Promise((resolve) => {
    onTestFinished(() => socket.terminate());
    socket.on('error', () => resolve(0));
    socket.on('upgrade', ({ statusCode }) => resolve(statusCode));
    socket.on('unexpected-response', (_, { statusCode }) => resolve(statusCode));
  });
