import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { WebSocket, WebSocketServer } from 'ws';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { Flow } from '../base/flow.ts';
import { Timer } from '../base/timers.ts';
import { EMPTY_LINE } from '../syntax/parse.ts';
import type { AcceptedConnections, Connection } from './connections.ts';
import { awaitClose, batching, type Environment, PONG, plainAddress } from './environment.ts';
import { ReadThrottle } from './read-throttle.ts';

/** RFC 7118 §4.1. */
export const SUBPROTOCOL = 'sip';

/** What is needed of a client's WebSocket. */
export interface SipSocket
  extends Pick<WebSocket, 'readyState' | 'bufferedAmount' | 'pause' | 'resume' | 'terminate'> {
  send(message: string | Buffer): void;
  ping(): void;
  on(event: 'message', listener: (bytes: Buffer) => void): unknown;
  on(event: 'error' | 'ping' | 'pong' | 'close', listener: () => void): unknown;
}

/** Takes SIP that comes inside something else. `stream` is the connection under it, and `address` the client's. */
export type Carry = (socket: SipSocket, stream: Socket, address: string) => void;

/** Each WebSocket message is one SIP message (RFC 7118 §4.2). */
class WebSocketFlow extends Flow implements Connection {
  readonly #socket: SipSocket;
  readonly #stream: Socket;
  readonly #environment: Environment;
  readonly #throttle: ReadThrottle | undefined;
  readonly #timer: Timer;
  #heard = true;

  constructor(environment: Environment, socket: SipSocket, stream: Socket, address: string, port: number) {
    super(stream instanceof TLSSocket ? 'wss' : 'ws', address, port, false);
    this.#socket = socket;
    this.#stream = stream;
    this.#environment = environment;
    this.#throttle = ReadThrottle.of(environment, this, socket);
    environment.guard?.pending.enter(stream, address);
    this.#timer = new Timer(environment.timers);
    this.#timer.after(EDGE_LIMITS.webSocketPingMs, () => this.#probe());
    socket.on('error', awaitClose);
    socket.on('pong', () => this.#hears());
    socket.on('ping', () => this.#hears() && this.#limitBacklog());
    socket.on('message', (bytes: Buffer) => {
      if (!this.#hears()) return;
      // RFC 7118 §6 allows the keep-alive of RFC 5626 §4.4.1 here too.
      if (bytes.equals(EMPTY_LINE)) this.send(PONG);
      else environment.receive(bytes, this);
    });
    socket.on('close', () => {
      this.#timer.clear();
      this.#throttle?.close();
      this.closed(environment.onBug);
    });
  }

  send(text: string): void {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    batching(this.#stream);
    this.#socket.send(text);
    this.#limitBacklog();
  }

  destroy(): void {
    this.#stream.uncork();
    this.#socket.terminate();
  }

  override markKnown(): void {
    if (!this.known) this.#environment.guard?.pending.leave(this.#stream);
    super.markKnown();
  }

  #hears(): boolean {
    this.#heard = true;
    return this.#throttle?.takes() !== false;
  }

  #limitBacklog(): void {
    if (this.#socket.bufferedAmount > EDGE_LIMITS.webSocketBacklogBytes) this.destroy();
  }

  /** RFC 6455 §5.5.2. A browser answers by itself, even from a tab that is asleep. */
  #probe(): void {
    if (!this.#heard) {
      this.destroy();
      return;
    }
    this.#heard = false;
    this.#socket.ping();
    this.#timer.after(EDGE_LIMITS.webSocketPingMs, () => this.#probe());
  }
}

export function refuseUpgrade(socket: Duplex, status: string): void {
  socket.on('error', awaitClose);
  socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`, () => socket.destroy());
}

// `ws` unmasks with the package `bufferutil` if that is there. Without it, a call takes a twentieth more CPU.
const server = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  maxPayload: EDGE_LIMITS.bufferedBytes,
  maxFragments: EDGE_LIMITS.fragments,
  // The parser checks the encoding, and answers 400 where `ws` would close the connection.
  skipUTF8Validation: true,
  handleProtocols: () => SUBPROTOCOL,
});

/** Makes the handshake of SIP over WebSocket, and gives the socket to `adopt`. Without one, there is no room. */
export function acceptUpgrade(
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
  adopt: ((socket: WebSocket) => void) | undefined,
): void {
  const offered = request.headers['sec-websocket-protocol']?.split(',') ?? [];
  if (!offered.some((name) => name.trim() === SUBPROTOCOL)) refuseUpgrade(socket, '400 Bad Request');
  else if (adopt) server.handleUpgrade(request, socket, head, adopt);
  else refuseUpgrade(socket, '503 Service Unavailable');
}

export function webSocketUpgrader(environment: Environment, connections: AcceptedConnections) {
  return (request: IncomingMessage, socket: Duplex, head: Buffer, source?: string): void => {
    const { remoteAddress, remotePort } = request.socket;
    const address = plainAddress(source ?? remoteAddress ?? '');
    const hasRoom = remotePort && connections.hasRoomFor(address);
    const adopt = hasRoom
      ? adopter(environment, connections, request.socket, address, remotePort)
      : undefined;
    acceptUpgrade(request, socket, head, adopt);
  };
}

export const webSocketCarrier =
  (environment: Environment, connections: AcceptedConnections): Carry =>
  (socket, stream, address) => {
    const port = connections.hasRoomFor(address) && stream.remotePort;
    if (port) adopter(environment, connections, stream, address, port)(socket);
    else socket.terminate();
  };

/** Kept apart from the upgrade, so that no listener of a long-lived socket holds on to the HTTP request. */
function adopter(
  environment: Environment,
  connections: AcceptedConnections,
  stream: Socket,
  address: string,
  port: number,
) {
  return (socket: SipSocket): void => {
    const flow = new WebSocketFlow(environment, socket, stream, address, port);
    connections.add(flow);
    socket.on('close', () => {
      connections.remove(flow);
      environment.onWebSocketClosed?.({ transport: flow.transport, host: address, port });
    });
  };
}
