/** Relays and clients on loopback, each closed when its test ends. */
import { randomInt } from 'node:crypto';
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { connect, isIPv6 } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { expect, onTestFinished, vi } from 'vitest';
import { allocate, type Dial, overConnection, overUdp, type TurnClient } from '../../client/turn-client.ts';
import * as relays from '../relay.ts';

export const SECRET = 'a secret of the home';
export const HOST = '127.0.0.1';
export const unbuilt = !relays.isRelayAvailable() && process.env.CI !== 'true';

export const eventually = <T>(check: () => T) => vi.waitFor(check, { timeout: 10_000, interval: 20 });

export type TestRelay = relays.Relay & { config: relays.RelayConfig; publicKey: string };

/** In all three roles, unless `changes` says otherwise. */
export function start(id: string, changes: Partial<relays.RelayConfig> = {}, host = HOST): TestRelay {
  const { privateKey, publicKey } = relays.generateRelayKey();
  const listen = (['udp', 'tcp'] as const).map((transport) => ({ transport, host, port: 0 }));
  const roles = { access: { listen, secrets: [SECRET] }, exit: { addresses: [{ bind: host }] } };
  const config = { id, privateKey, linkListen: [{ host, port: 0 }], ...roles, ...changes };
  const relay = relays.startRelay(config);
  onTestFinished(relay.close);
  return { ...relay, config, publicKey };
}

/** Gives every member the network of `links`, and waits until they are up. */
export async function join(members: TestRelay[], links: [TestRelay, TestRelay, cost?: number][]) {
  const network: relays.RelayNetwork = {
    relays: members.map(({ config, publicKey, listening }) => ({
      id: config.id,
      publicKey,
      address: listening.link[0],
    })),
    links: links.map(([a, b, cost = 1]) => ({ between: [a.config.id, b.config.id], cost })),
  };
  for (const member of members) member.update({ network });
  await eventually(() =>
    expect(members.flatMap((each) => each.stats().neighbours).every(({ up }) => up)).toBe(true),
  );
  return network;
}

export const login = (exit: string, changes: Partial<relays.TurnGrant> = {}) =>
  relays.mintTurnCredential({ secret: SECRET, exit, expires: Math.ceil(Date.now() / 1000) + 60, ...changes });

export function listener(relay: relays.Relay, transport: relays.TurnListener['transport']) {
  return relay.listening.turn.find((each) => each.transport === transport) as relays.TurnListener;
}

/** Over TLS if `ca` is given. `piece` is the most bytes that are written at once. */
export const overStream =
  ({ host, port }: relays.Endpoint, { ca = '', piece = Infinity } = {}): Dial =>
  async (receive) => {
    const socket = ca ? connectTls({ host, port, ca, servername: 'relay.test' }) : connect({ host, port });
    await once(socket, ca ? 'secureConnect' : 'connect');
    await overConnection(socket)(receive);
    return {
      send(message) {
        for (let at = 0; at < message.length; at += piece) socket.write(message.subarray(at, at + piece));
      },
      close: () => socket.destroy(),
    };
  };

export type Party = TurnClient & { heard: Buffer[] };

export async function party(via: relays.Relay | Dial, credential: ReturnType<typeof login>): Promise<Party> {
  const client = await allocate(typeof via === 'function' ? via : overUdp(listener(via, 'udp')), credential);
  onTestFinished(() => void client.close());
  const heard: Buffer[] = [];
  client.onData = (payload) => heard.push(payload);
  return Object.assign(client, { heard });
}

/** Sends both ways until each has heard the other. */
export async function talk(a: Party, b: Party, payload = Buffer.from(String(Math.random()))) {
  await Promise.all([a.bind(b.relayed), b.bind(a.relayed)]);
  await eventually(() => {
    for (const each of [a, b]) each.send(payload);
    for (const each of [a, b]) expect(each.heard).toContainEqual(payload);
  });
}

export async function udpSocket(host = HOST): Promise<Socket & { at: relays.Endpoint; heard: Buffer[] }> {
  const heard: Buffer[] = [];
  const socket = createSocket(isIPv6(host) ? 'udp6' : 'udp4', (message) => heard.push(message)).bind(0, host);
  onTestFinished(() => void socket.close());
  await once(socket, 'listening');
  return Object.assign(socket, { at: { host, port: socket.address().port }, heard });
}

/** With `count` ports for outside peers, which it looks for below the system's ephemeral ones. */
export function startWithPorts(id: string, count: number, permittedPeers: string[] = []): TestRelay {
  for (let attempt = 1; ; attempt++) {
    const first = randomInt(11_000, 16_000);
    try {
      return start(id, {
        exit: { addresses: [{ bind: HOST }], ports: { first, last: first + count - 1 }, permittedPeers },
      });
    } catch (error) {
      if (attempt === 10) throw error;
    }
  }
}
