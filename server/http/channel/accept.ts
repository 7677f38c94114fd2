/** Takes the channels that this domain's entries bring, within each entry's limits. */
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { type WebSocket, WebSocketServer } from 'ws';
import { CHANNEL_PROTOCOL, CHANNEL_QUERY } from '../../../shared/api/entry.ts';
import { EDGE_LIMITS, ENTRY_LIMITS } from '../../../shared/base/limits.ts';
import { answerHandshake } from '../../../shared/entry/handshake.ts';
import { RECORD_SIZES } from '../../../shared/entry/records.ts';
import type { Defer } from '../../base/closers.ts';
import type { Log } from '../../base/log.ts';
import { newChannelSource } from '../../base/network/channel-sources.ts';
import type { Domain } from '../../home/domain.ts';
import type { ChannelKeys } from '../../home/keys/channel-keys.ts';
import { type Carry, refuseUpgrade, SourceRate } from '../../sip/edge/index.ts';
import type { Upgrade } from '../../sip/protocol/socket-pairs.ts';
import { bearerOf } from '../routes/guards.ts';
import { HeldBytes } from './held-bytes.ts';
import { HomeEnd } from './home-end.ts';
import { answerInChannel } from './requests.ts';

/** How often the channels of an entry that was removed are closed, and idle rates forgotten. */
const SWEEP_MS = 2000;

const server = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  maxPayload: Math.max(...RECORD_SIZES),
  maxFragments: EDGE_LIMITS.fragments,
  handleProtocols: () => CHANNEL_PROTOCOL,
});

interface Parts {
  domain: Domain;
  channelKeys: ChannelKeys;
  app: FastifyInstance;
  carry: Carry;
  log: Log;
}

/** Leaves the WebSockets that are no channels to `others`. */
export function withChannels(parts: Parts, others: Upgrade, onClose: Defer): Upgrade {
  const { domain, channelKeys, app, carry, log } = parts;
  const open = new Map<string, Set<WebSocket>>();
  const heldByEntry = new Map<string, HeldBytes<WebSocket>>();
  const now = () => performance.now();
  const rates = {
    channel: new SourceRate(ENTRY_LIMITS.channelRequestsPerSecond, now, ENTRY_LIMITS.channelRequestsInBurst),
    entry: new SourceRate(ENTRY_LIMITS.entryRequestsPerSecond, now),
  };

  function adopt(socket: WebSocket, stream: Socket, entry: string): void {
    const source = newChannelSource(entry);
    const siblings = open.get(entry) ?? new Set();
    open.set(entry, siblings.add(socket));
    socket.on('close', () => siblings.delete(socket) && siblings.size === 0 && open.delete(entry));
    const held =
      heldByEntry.get(entry) ?? new HeldBytes<WebSocket>(ENTRY_LIMITS.heldBytes, (one) => one.terminate());
    heldByEntry.set(entry, held);
    new HomeEnd(socket, {
      shakeHands: (hello) => answerHandshake(domain.config.domain, channelKeys.pair, hello),
      admits: () => rates.channel.take(source) && rates.entry.take(entry),
      answer: (question, body) => answerInChannel(app, source, question, body),
      carrySip: (sip) => carry(sip, stream, source),
      holds: (bytes) => held.set(socket, bytes),
    });
  }

  async function accept(request: IncomingMessage, head: Buffer): Promise<void> {
    const stream = request.socket;
    const entry = await domain.relays.entryWithPassword(bearerOf(request));
    if (!entry) refuseUpgrade(stream, '403 Forbidden');
    else if ((open.get(entry)?.size ?? 0) >= ENTRY_LIMITS.channels)
      refuseUpgrade(stream, '503 Service Unavailable');
    else server.handleUpgrade(request, stream, head, adopterOf(stream, entry));
  }

  /** Kept apart from `accept`, so that no listener of a long-lived socket holds on to the HTTP request. */
  const adopterOf = (stream: Socket, entry: string) => (socket: WebSocket) => adopt(socket, stream, entry);

  async function sweep(): Promise<void> {
    for (const rate of Object.values(rates)) rate.sweep();
    if (open.size === 0) return;
    const known = (await domain.relays.entries()).flatMap(({ name, entry }) => (entry ? name : []));
    for (const [entry, sockets] of open)
      if (!known.includes(entry)) for (const one of sockets) one.terminate();
  }
  // While the store is away, the channels stay.
  const sweeper = setInterval(() => sweep().catch(() => {}), SWEEP_MS).unref();
  onClose(() => clearInterval(sweeper));

  return (request, socket, head, address) => {
    if (!URL.parse(request.url ?? '', 'http://host')?.searchParams.has(CHANNEL_QUERY))
      return others(request, socket, head, address);
    // A reset shows as `close`.
    socket.on('error', () => {});
    accept(request, head).catch((err) => {
      log.error({ err }, 'A channel could not be accepted');
      socket.destroy();
    });
  };
}
