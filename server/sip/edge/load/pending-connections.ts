import type { Server, Socket } from 'node:net';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { type IsExempt, networkOf } from '../../../base/network/sources.ts';
import { SourceRate } from './source-rate.ts';

interface Stranger {
  readonly source: string;
  readonly socket: Socket;
  readonly onClose: () => void;
}

/** The same for a TLS socket and for the TCP socket under it. */
const keyOf = (socket: Socket) => `${socket.remoteAddress} ${socket.remotePort} ${socket.localPort}`;

/**
 * The connections, on all ports together, that have not yet shown whose they are: in a handshake, idle, half way
 * through a message, or speaking HTTP. They are few, and shared out as the places of a `FairQueue` are. A newcomer
 * displaces an older one, because an honest client leaves within a few round trips, and a squatter never does.
 */
export class PendingConnections {
  readonly #isExempt: IsExempt;
  readonly #arrivals: SourceRate;
  /** What all sources share beyond their own rates. A handshake is so dear that a few could else use up the node. */
  readonly #extraArrivals: SourceRate;
  /** Both have the oldest first. */
  readonly #strangers = new Map<string, Stranger>();
  readonly #bySource = new Map<string, Set<string>>();

  constructor(now: () => number, isExempt: IsExempt) {
    this.#isExempt = isExempt;
    this.#arrivals = new SourceRate(EDGE_LIMITS.connectionsPerSecond, now);
    this.#extraArrivals = new SourceRate(
      EDGE_LIMITS.extraConnectionsPerSecond,
      now,
      EDGE_LIMITS.extraConnectionsAtOnce,
    );
  }

  get size(): number {
    return this.#strangers.size;
  }

  /** Stands before a server's own listeners, so that a connection which is refused costs no handshake. */
  guardServer(server: Server): void {
    const listeners = server.listeners('connection');
    server.removeAllListeners('connection').on('connection', (socket: Socket) => {
      if (this.#admits(socket)) for (const listener of listeners) listener.call(server, socket);
      else socket.destroy();
    });
  }

  /** Counts a new connection against its source's rate. False when it is one too many. */
  countArrival(address: string): boolean {
    return this.#isExempt(address) || this.#arrivals.take(networkOf(address)) || this.#extraArrivals.take('');
  }

  /** `address` is the client's, which behind a reverse proxy is not the socket's. */
  enter(socket: Socket, address: string): void {
    if (this.#isExempt(address)) return;
    const [key, source] = [keyOf(socket), networkOf(address)];
    this.#remove(key);
    this.#makeRoom(source);
    const onClose = () => this.#remove(key);
    this.#strangers.set(key, { source, socket: socket.on('close', onClose), onClose });
    this.#bySource.set(source, (this.#bySource.get(source) ?? new Set()).add(key));
  }

  leave(socket: Socket): void {
    if (this.size > 0) this.#remove(keyOf(socket));
  }

  sweep(): void {
    this.#arrivals.sweep();
  }

  #admits(socket: Socket): boolean {
    const address = socket.remoteAddress;
    if (!address) return false;
    // One that a shared port hands on to another server has been counted.
    if (this.#isExempt(address) || this.#strangers.has(keyOf(socket))) return true;
    if (!this.countArrival(address)) return false;
    this.enter(socket, address);
    return true;
  }

  #makeRoom(source: string): void {
    const own = this.#bySource.get(source);
    const free = EDGE_LIMITS.strangers - this.size;
    const overShare = own && own.size >= Math.max(free, EDGE_LIMITS.strangersAlwaysAllowed);
    if (!overShare && free > 0) return;
    const [oldest = ''] = overShare ? own : this.#strangers.keys();
    this.#remove(oldest)?.socket.destroy();
  }

  #remove(key: string): Stranger | undefined {
    const stranger = this.#strangers.get(key);
    if (!stranger) return undefined;
    this.#strangers.delete(key);
    stranger.socket.off('close', stranger.onClose);
    const own = this.#bySource.get(stranger.source);
    if (own?.delete(key) && own.size === 0) this.#bySource.delete(stranger.source);
    return stranger;
  }
}
