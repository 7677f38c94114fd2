/** One browser's way to a server and its relay. When it changes, every flow falls silent for good, as behind a new NAT. */
import { createSocket, type Socket as Datagrams } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { LOOPBACK } from '../generator/host.ts';
import type { TestSetup } from '../generator/setup.ts';

/** Passes one of a flow's packets on, `trips` one-way delays later, unless the flow is dead by then. */
type Flow = (deliver: () => void, trips?: number) => void;

export class Network {
  oneWayMs = 0;
  readonly #setup: TestSetup;
  #changes = 0;

  constructor(setup: TestSetup) {
    this.#setup = setup;
  }

  /** Neither end gets a FIN or RST, and the browser is told nothing. New flows work at once. */
  change(): void {
    this.#changes++;
  }

  /** Gives the port that leads to `port`. */
  async tcp(port: number): Promise<number> {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
      const flow = this.#newFlow();
      const far = connect({ port, host: LOOPBACK, allowHalfOpen: true, noDelay: true });
      for (const [from, to] of [
        [near, far],
        [far, near],
      ] as const) {
        from.on('data', (bytes) => flow(() => to.write(bytes)));
        from.on('end', () => flow(() => to.end()));
        from.on('error', () => flow(() => to.destroy()));
        this.#setup.defer(() => from.destroy());
      }
      // The round trip of TCP's own handshake.
      near.pause();
      flow(() => near.resume(), 2);
    });
    this.#setup.defer(() => server.close());
    await once(server.listen(0, LOOPBACK), 'listening');
    return (server.address() as AddressInfo).port;
  }

  async udp(port: number): Promise<number> {
    const bySource = new Map<number, { far: Datagrams; flow: Flow }>();
    const near = this.#datagrams().on('message', (bytes, source) => {
      const { far, flow } = bySource.get(source.port) ?? { far: this.#datagrams(), flow: this.#newFlow() };
      if (!bySource.has(source.port))
        far.on('message', (back) => flow(() => near.send(back, source.port, source.address)));
      bySource.set(source.port, { far, flow });
      flow(() => far.send(bytes, port, LOOPBACK));
    });
    await once(near, 'listening');
    return near.address().port;
  }

  #datagrams(): Datagrams {
    const socket = createSocket('udp4').bind(0, LOOPBACK);
    this.#setup.defer(() => {
      this.change();
      socket.close();
    });
    return socket;
  }

  #newFlow(): Flow {
    const began = this.#changes;
    return (deliver, trips = 1) => {
      const ifAlive = () => began === this.#changes && deliver();
      if (this.oneWayMs > 0) setTimeout(ifAlive, trips * this.oneWayMs);
      else ifAlive();
    };
  }
}
