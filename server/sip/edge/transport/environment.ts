import type { Duplex } from 'node:stream';
import type { Flow, Hop } from '../base/flow.ts';
import type { Timers } from '../base/timers.ts';
import type { OverloadGuard } from '../load/overload-guard.ts';

/** Where a hop is. */
export interface Place {
  address: string;
  /** In place of the hop's. */
  port?: number;
  /** What a TLS peer's certificate must show, if not the hop's host. */
  name?: string;
  /** The authorities to trust, if not the system's. */
  ca?: string[];
  /** An ordinary SIP server or proxy, which may refuse a certificate that a Sotto server takes. */
  ordinary?: boolean;
  /** Tried in turn over TCP and TLS, if the first takes no connection (RFC 3263 §4.3). */
  others?: { address: string; port: number }[];
}

export type Dial = (hop: Hop) => Promise<Place | undefined>;

/** What every transport is given. */
export interface Environment {
  readonly timers: Timers;
  readonly guard?: OverloadGuard | undefined;
  /** Does not throw. */
  receive(bytes: Buffer, flow: Flow): void;
  onBug(error: unknown): void;
  onWebSocketClosed?: ((peer: Omit<Hop, 'transport'> & { transport: string }) => void) | undefined;
}

/** RFC 5626 §4.4.1. */
export const PONG = '\r\n';

/** For a socket's `error` event: `close` follows and does the work, and the error would name the peer. */
export function awaitClose(): void {}

/** A socket bound to `::` shows IPv4 peers in mapped form (RFC 4291 §2.5.5.2). */
export function plainAddress(address: string): string {
  return address.startsWith('::ffff:') && address.includes('.') ? address.slice('::ffff:'.length) : address;
}

const uncork = (socket: Duplex) => socket.uncork();

/** All that one read causes leaves in one system call, and over TLS in as few records as fit. */
export function batching(socket: Duplex): Duplex {
  if (!socket.writableCorked) {
    socket.cork();
    process.nextTick(uncork, socket);
  }
  return socket;
}
