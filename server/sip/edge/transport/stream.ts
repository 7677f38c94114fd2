import type { Socket } from 'node:net';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { Flow } from '../base/flow.ts';
import { Timer } from '../base/timers.ts';
import { LINGER_MS, TCP_KEEP_ALIVE_MS } from '../base/timing.ts';
import { SipSyntaxError } from '../syntax/errors.ts';
import { type FrameSink, StreamFramer } from '../syntax/framer.ts';
import type { Connection } from './connections.ts';
import { awaitClose, batching, type Environment, PONG } from './environment.ts';
import { ReadThrottle } from './read-throttle.ts';

/** RFC 5626 §4.4.1. */
const PING = PONG + PONG;
const PONG_MS = 10_000;

export interface StreamPeer {
  transport: 'tcp' | 'tls';
  host: string;
  port: number;
  dialled: boolean;
}

/** SIP over TCP or TLS (RFC 3261 §18). What is sent before `ready` is held back. */
export class StreamFlow extends Flow implements Connection, FrameSink {
  readonly #environment: Environment;
  readonly #onClosed: () => void;
  readonly #framer = new StreamFramer(this);
  readonly #timer: Timer;
  #socket: Socket | undefined;
  #throttle: ReadThrottle | undefined;
  #held: string | undefined = '';
  /** Whether the half-sent deadline is running. */
  #awaitingRest = false;
  #awaitingPong = false;

  constructor(environment: Environment, peer: StreamPeer, onClosed: () => void) {
    super(peer.transport, peer.host, peer.port, peer.dialled);
    this.#environment = environment;
    this.#onClosed = onClosed;
    this.#timer = new Timer(environment.timers);
    this.#timer.after(EDGE_LIMITS.connectMs, () => this.destroy());
  }

  attach(socket: Socket): void {
    this.#socket = socket;
    socket.on('error', awaitClose).on('close', () => this.destroy());
  }

  /** The socket is connected and, if it is TLS that the edge opened, its peer is verified. */
  ready(): void {
    const socket = this.#socket;
    if (!socket || !this.open) return;
    socket.setNoDelay(true).setKeepAlive(true, TCP_KEEP_ALIVE_MS);
    this.#throttle = ReadThrottle.of(this.#environment, this, socket);
    socket.on('data', (chunk: Buffer) => this.#read(socket, chunk));
    if (this.#held) socket.write(this.#held);
    this.#held = undefined;
    if (this.dialled) this.#idle();
    else this.#timer.after(EDGE_LIMITS.firstMessageMs, () => this.destroy());
  }

  send(text: string): void {
    const socket = this.#socket;
    if (this.#held !== undefined) {
      // What does not fit is lost, and its transaction times out.
      if (this.open && this.#held.length < EDGE_LIMITS.writeBacklogBytes) this.#held += text;
    } else if (socket?.writable) {
      if (socket.writableLength > EDGE_LIMITS.writeBacklogBytes) socket.destroy();
      else batching(socket).write(text);
    }
  }

  /** A dead connection would stay in the pool for as long as TCP retries, and swallow calls when its peer is back. */
  override doubt(): void {
    if (!this.dialled || !this.open || this.#awaitingPong || this.#awaitingRest) return;
    this.#awaitingPong = true;
    this.send(PING);
    this.#timer.after(PONG_MS, () => this.destroy());
  }

  destroy(): void {
    if (!this.open) return;
    this.#timer.clear();
    this.#throttle?.close();
    this.#socket?.uncork();
    this.#socket?.destroy();
    this.#onClosed();
    this.closed(this.#environment.onBug);
  }

  override markKnown(): void {
    if (!this.known && this.#socket) this.#environment.guard?.pending.leave(this.#socket);
    super.markKnown();
  }

  message(bytes: Buffer): void {
    this.#awaitingRest = false;
    if (this.#throttle?.takes() !== false) this.#environment.receive(bytes, this);
  }

  ping(): void {
    if (this.#throttle?.takes() !== false) this.send(PONG);
  }

  #read(socket: Socket, chunk: Buffer): void {
    if (!this.open) return;
    this.#awaitingPong = false;
    try {
      this.#framer.push(chunk);
    } catch (error) {
      if (!(error instanceof SipSyntaxError)) this.#environment.onBug(error);
      if (!this.open) return;
      // Closing with input unread would reset the connection, and the peer would lose our 400 or 513.
      socket.removeAllListeners('data').end().resume();
      this.#timer.after(LINGER_MS, () => this.destroy());
      return;
    }
    if (!this.open) return;
    // More bytes of the same message do not move its deadline.
    if (!this.#framer.midMessage) this.#idle();
    else if (!this.#awaitingRest) this.#timer.after(EDGE_LIMITS.halfSentMessageMs, () => this.destroy());
    this.#awaitingRest = this.#framer.midMessage;
  }

  #idle(): void {
    this.#timer.after(this.dialled ? EDGE_LIMITS.dialledIdleMs : EDGE_LIMITS.acceptedIdleMs, () => {
      if (this.isNeeded(this.#environment.timers.now())) this.#idle();
      else this.destroy();
    });
  }
}
