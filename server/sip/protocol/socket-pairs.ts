/** For the proxies that give each WebSocket of a client one of their own to the next server. */

import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocket } from 'ws';
import { CALL_LIMITS, EDGE_LIMITS } from '../../../shared/base/limits.ts';
import { networkOf, Tally } from '../../base/network/sources.ts';
import { acceptUpgrade, type SipSocket, SUBPROTOCOL } from '../edge/index.ts';

/** RFC 5626 section 4.4.1. */
const [PING, PONG] = [Buffer.from('\r\n\r\n'), '\r\n'];

/** `address` is the client's, also behind a reverse proxy. */
export type Upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer, address: string) => void;

/** A client's socket and, once it is dialled, the server's. When either closes, both do. */
export class SocketPair {
  /** The client's. */
  readonly address: string;
  readonly #client: SipSocket;
  readonly #closed = new AbortController();
  #server: WebSocket | undefined;
  #heard = true;

  constructor(client: SipSocket, address: string) {
    this.address = address;
    this.#client = client;
    const probe = setInterval(() => this.#probe(), EDGE_LIMITS.webSocketPingMs);
    this.closed.addEventListener('abort', () => clearInterval(probe));
    this.#own(client).on('pong', () => {
      this.#heard = true;
    });
    client.on('ping', () => this.#limitBacklog(client));
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Keep-alives are answered here. */
  onClientMessage(listener: (bytes: Buffer) => void): void {
    this.#client.on('message', (bytes: Buffer) =>
      bytes.equals(PING) ? this.toClient(PONG) : listener(bytes),
    );
  }

  /** All that the server sends goes to the client unread. If it cannot be reached, the pair stays open. */
  dial(url: string, options: WebSocket.ClientOptions = {}): Promise<boolean> {
    if (this.closed.aborted) return Promise.resolve(false);
    const server = new WebSocket(url, SUBPROTOCOL, {
      handshakeTimeout: EDGE_LIMITS.connectMs,
      maxPayload: EDGE_LIMITS.bufferedBytes,
      maxFragments: EDGE_LIMITS.fragments,
      perMessageDeflate: false,
      ...options,
    });
    this.closed.addEventListener('abort', () => server.terminate());
    server.on('message', (bytes: Buffer) => this.toClient(bytes.toString()));
    server.on('ping', () => this.#limitBacklog(server));
    return new Promise((resolve) => {
      server.on('error', () => resolve(false));
      server.once('open', () => {
        this.#server = this.#own(server);
        resolve(true);
      });
    });
  }

  toClient(message: string | Buffer): void {
    this.#send(this.#client, message);
  }

  toServer(message: string | Buffer): void {
    if (this.#server) this.#send(this.#server, message);
  }

  /** Safe to repeat. */
  close(): void {
    this.#closed.abort();
    this.#client.terminate();
  }

  #own<T extends SipSocket>(socket: T): T {
    for (const event of ['error', 'close'] as const) socket.on(event, () => this.close());
    return socket;
  }

  #send(socket: SipSocket, message: string | Buffer): void {
    if (socket.readyState !== WebSocket.OPEN) return;
    socket.send(message);
    this.#limitBacklog(socket);
  }

  #limitBacklog(socket: SipSocket): void {
    if (socket.bufferedAmount > EDGE_LIMITS.webSocketBacklogBytes) this.close();
  }

  /** RFC 6455 section 5.5.2. */
  #probe(): void {
    if (this.#heard) this.#client.ping();
    else this.close();
    this.#heard = false;
  }
}

/** Accepts SIP over WebSocket, within limits. The sockets end with the HTTP server that they came to. */
export function acceptPairs(
  most: { inAll: number; perAddress: number },
  adopt: (pair: SocketPair) => void,
): Upgrade {
  const open = new Tally();
  let inAll = 0;
  function count(network: string, change: 1 | -1): void {
    open.add(network, change);
    inAll += change;
  }
  return (request, socket, head, address) => {
    const network = networkOf(address);
    const accept = (client: WebSocket) => {
      const pair = new SocketPair(client, address);
      count(network, 1);
      pair.closed.addEventListener('abort', () => count(network, -1));
      adopt(pair);
    };
    const hasRoom = inAll < most.inAll && open.of(network) < most.perAddress;
    acceptUpgrade(request, socket, head, hasRoom ? accept : undefined);
  };
}

/** Handles a client's messages one after another, the first once `ready` settles. A fault closes the pair. */
export function readInOrder(
  pair: SocketPair,
  handle: (bytes: Buffer) => unknown,
  onBug: (error: unknown) => void,
  ready: Promise<unknown> = Promise.resolve(),
): void {
  let turn = ready;
  let waiting = 0;
  pair.onClientMessage((bytes) => {
    if (++waiting > CALL_LIMITS.proxiedMessages) return pair.close();
    turn = turn
      .then(() => pair.closed.aborted || handle(bytes))
      .catch((error) => {
        pair.close();
        onBug(error);
      })
      .finally(() => waiting--);
  });
}
