import { randomUUID } from 'node:crypto';
import { limits, serializeMessage } from '../../edge/index.ts';
import { formatHop } from '../../federation/hop.ts';
import type { Request, Response } from '../engine.ts';
import { acceptPairs, readInOrder, type SocketPair, type Upgrade } from '../socket-pairs.ts';
import { filter, SOCKET_HEADER } from './filter.ts';

const MOST = { inAll: limits.connections, perAddress: limits.connectionsPerAddress };

interface Crossing {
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
  readonly upgrade: Upgrade;
  readonly #byToken = new Map<string, Crossing>();
  readonly #bySerial = new Map<number, Crossing>();
  #lastSerial = 0;

  constructor(onBug: (error: unknown) => void) {
    this.upgrade = acceptPairs(MOST, (pair) => (this.listener ? this.#carry(pair, onBug) : pair.close()));
  }

  /** Gives a message that came over the bridge its client as its source. */
  readonly restoreSource = (message: Request | Response): void => {
    const crossing = this.#byToken.get(message.headers[SOCKET_HEADER.toLowerCase()] ?? '');
    if (!crossing) return;
    crossing.hop ??= formatHop({ transport: 'ws', host: message.source_address, port: message.source_port });
    Object.assign(message, { source_address: crossing.address, source_port: crossing.serial });
  };

  /** The server's way to a source that `restoreSource` gave, for as long as its socket is open. */
  hopTo(serial: number): string | undefined {
    return this.#bySerial.get(serial)?.hop;
  }

  #carry(pair: SocketPair, onBug: (error: unknown) => void): void {
    const token = randomUUID();
    const crossing = { address: pair.address, serial: ++this.#lastSerial };
    this.#byToken.set(token, crossing);
    this.#bySerial.set(crossing.serial, crossing);
    pair.closed.addEventListener('abort', () => {
      this.#byToken.delete(token);
      this.#bySerial.delete(crossing.serial);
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
