import { randomUUID } from 'node:crypto';
import { EDGE_LIMITS } from '../../../shared/base/limits.ts';
import { type Carry, serializeMessage } from '../edge/index.ts';
import type { Request, Response } from '../protocol/engine.ts';
import { formatHop } from '../protocol/hop.ts';
import { acceptPairs, readInOrder, SocketPair, type Upgrade } from '../protocol/socket-pairs.ts';
import { filter, SOCKET_HEADER } from './filter.ts';

const MOST = { inAll: EDGE_LIMITS.connections, perAddress: EDGE_LIMITS.connectionsPerAddress };

interface BridgedSocket {
  address: string;
  /** Stands for the client's port. It is never used again, so no later socket inherits a registration. */
  serial: number;
  /** The next hop by which the server knows the socket, once a request has shown it. */
  hop?: string;
}

/**
 * Carries `/sip` to drachtio-server's WS listener, through the filter. The page keeps its one origin and
 * certificate, and the application sees each client's own address, by which it limits rates.
 */
export class Bridge {
  /** The listener's `host:port`. */
  listener: string | undefined;
  onClosed: (peer: Parameters<typeof formatHop>[0]) => void = () => {};
  readonly upgrade: Upgrade;
  readonly carry: Carry;
  readonly #byToken = new Map<string, BridgedSocket>();
  readonly #bySerial = new Map<number, BridgedSocket>();
  #lastSerial = 0;

  constructor(onBug: (error: unknown) => void) {
    const adopt = (pair: SocketPair) => (this.listener ? this.#carry(pair, onBug) : pair.close());
    this.upgrade = acceptPairs(MOST, adopt);
    this.carry = (socket, _, address) => adopt(new SocketPair(socket, address));
  }

  /** Gives a message that came over the bridge its client as its source. */
  readonly restoreSource = (message: Request | Response): void => {
    const bridged = this.#byToken.get(message.headers[SOCKET_HEADER.toLowerCase()] ?? '');
    if (!bridged) return;
    bridged.hop ??= formatHop({ transport: 'ws', host: message.source_address, port: message.source_port });
    Object.assign(message, { source_address: bridged.address, source_port: bridged.serial });
  };

  /** The server's way to a source that `restoreSource` gave, for as long as its socket is open. */
  hopTo(serial: number): string | undefined {
    return this.#bySerial.get(serial)?.hop;
  }

  #carry(pair: SocketPair, onBug: (error: unknown) => void): void {
    const token = randomUUID();
    const bridged = { address: pair.address, serial: ++this.#lastSerial };
    this.#byToken.set(token, bridged);
    this.#bySerial.set(bridged.serial, bridged);
    pair.closed.addEventListener('abort', () => {
      this.#byToken.delete(token);
      this.#bySerial.delete(bridged.serial);
      this.onClosed({ transport: 'ws', host: bridged.address, port: bridged.serial });
    });
    const connected = pair.dial(`ws://${this.listener}`).then((open) => open || pair.close());
    const relay = (bytes: Buffer) => {
      const { pass, answer } = filter(bytes, token);
      if (pass) pair.toServer(serializeMessage(pass));
      if (answer) pair.toClient(serializeMessage(answer));
    };
    readInOrder(pair, relay, onBug, connected);
  }
}
