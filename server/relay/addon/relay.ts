/**
 * The relay, which runs in the Rust addon on a thread of its own: no packet passes through JavaScript.
 * `native/src/bindings/relay.rs` is the other side, and `docs/relay-protocol.md` describes the protocol.
 */
import { generateKeyPairSync } from 'node:crypto';
import type { Socket } from 'node:net';
import { loadAddon } from '../../base/addon.ts';
import { RelayError, type RelayErrorCode } from './relay-error.ts';
import type { Endpoint, RelayConfig, RelayStats, RelayUpdate, TurnListener } from './relay-types.ts';

export { RelayError, type RelayErrorCode } from './relay-error.ts';
export type * from './relay-types.ts';
export { mintTurnCredential, type TurnGrant } from './turn-credential.ts';

export interface Relay {
  /** What was bound, in the order of the configuration, with the system's choice for each port 0. */
  readonly listening: { turn: TurnListener[]; link: Endpoint[] };
  /** Applies all of `changes` before it returns, or none and throws a `RelayError`. */
  update(changes: RelayUpdate): void;
  /**
   * Takes a paused connection out of Node's hands, with what Node has read of it, as a client of TURN over TLS.
   * The relay then reads the kernel's socket itself, and sees the client's own address.
   */
  adopt(socket: Socket): void;
  /** Throws `relay_closed` after `close`. */
  stats(): RelayStats;
  /** Ends every allocation, and frees every port before it returns. Safe to repeat. */
  close(): void;
}

interface NativeRelay extends Omit<Relay, 'adopt'> {
  /** Duplicates the descriptor. */
  adopt(descriptor: number, read: Buffer): void;
}

interface Addon {
  Relay?: new (config: RelayConfig) => NativeRelay;
}

/** False where the addon was never built. */
export const isRelayAvailable = (): boolean => loadAddon<Addon>()?.Relay !== undefined;

/**
 * Binds every port and starts the relay's thread, or throws a `RelayError`. Links come up within a few
 * round trips. A process may run many relays. A relay does not keep the process alive, and runs until
 * it is closed.
 */
export function startRelay(config: RelayConfig): Relay {
  const Native = loadAddon<Addon>()?.Relay;
  if (!Native) {
    throw new RelayError(
      'relay_unavailable',
      'The relay is not built. Install Rust and run `npm run build`.',
    );
  }
  const relay = typed(() => new Native(config));
  running.add(relay);
  return {
    listening: relay.listening,
    update: (changes) => typed(() => relay.update(changes)),
    adopt(socket) {
      // Node has no public name for a socket's descriptor. Closing its copy sends nothing to the client.
      const { fd } = (socket as unknown as { _handle: { fd: number } })._handle;
      try {
        typed(() => relay.adopt(fd, socket.read()));
      } finally {
        socket.destroy();
      }
    },
    stats: () => typed(() => relay.stats()),
    close() {
      relay.close();
      running.delete(relay);
    },
  };
}

/** Collecting a native relay as garbage would stop it. */
const running = new Set<NativeRelay>();

/** The addon puts its code before the message. An error without one is a value of the wrong type. */
function typed<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    const [, code = 'relay_config', message = ''] =
      /^(?:(relay_\w+): )?(.*)/s.exec((error as Error).message) ?? [];
    throw new RelayError(code as RelayErrorCode, message);
  }
}

/** A relay's one long-term key: X25519, in base64url. Needs no addon. */
export function generateRelayKey(): { privateKey: string; publicKey: string } {
  const { d, x } = generateKeyPairSync('x25519').privateKey.export({ format: 'jwk' });
  return { privateKey: d as string, publicKey: x as string };
}
