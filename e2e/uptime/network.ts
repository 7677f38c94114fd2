/** One browser's network, on loopback: every socket to its home and its relay passes through here. */
import { createSocket, type Socket as Datagrams } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import type { Domain, Workspace } from '../support/index.ts';

const HOST = '127.0.0.1';

export class Network {
  /** Where this browser opens the client. */
  readonly origin: string;
  readonly #workspace: Workspace;
  readonly #source: string;
  readonly #sockets = new Set<Socket>();
  /** A flow belongs to the era in which it began, and is dead in any other. */
  #era = 0;
  #isDown = false;
  #toLose: RegExp | undefined;
  #captured: Buffer[] | undefined;

  private constructor(workspace: Workspace, port: number, source: string) {
    this.#workspace = workspace;
    this.#source = source;
    this.origin = `http://localhost:${port}`;
    workspace.defer(() => this.reset());
  }

  /** The home and its relay see the browser at `source`. */
  static async before(workspace: Workspace, { ports }: Domain, source = HOST): Promise<Network> {
    const web = await workspace.portBase();
    const [network, turn] = [new Network(workspace, web, source), web + 1];
    // Both ports have five digits, so no length changes.
    await network.#forward(web, ports.http, (text) => text.replaceAll(`:${ports.turn}?`, `:${turn}?`));
    await network.#forward(turn, ports.turn);
    await network.#forwardDatagrams(turn, ports.turn);
    return network;
  }

  via(url: string): string {
    return url.replace(new URL(url).origin, this.origin);
  }

  /** Every open flow falls silent for good, with no FIN or RST. So does each new one, until `up`. */
  down(): void {
    this.#era++;
    this.#isDown = true;
  }

  up(): void {
    this.#era++;
    this.#isDown = false;
  }

  change(): void {
    this.down();
    this.up();
  }

  /** Closes every TCP connection, so that both ends know. Datagrams go on. */
  reset(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Swallows the next piece from the home that matches. */
  lose(pattern: RegExp): void {
    this.#toLose = pattern;
  }

  /** Gives the function that reads all that the browser has sent over TCP from now on. */
  capture(): () => string {
    const pieces: Buffer[] = [];
    this.#captured = pieces;
    return () => Buffer.concat(pieces).toString('latin1');
  }

  get hasLost(): boolean {
    return this.#toLose === undefined;
  }

  #newFlow(): () => boolean {
    const era = this.#era;
    return () => era === this.#era && !this.#isDown;
  }

  async #forward(port: number, target: number, edit = (text: string) => text): Promise<void> {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
      const isAlive = this.#newFlow();
      const far = connect({ port: target, host: HOST, localAddress: this.#source, noDelay: true });
      for (const [one, other] of [
        [near, far],
        [far, near],
      ] as const) {
        this.#sockets.add(one);
        one.on('error', () => isAlive() && other.destroy());
        one.on('end', () => isAlive() && other.end());
        one.on('close', () => this.#sockets.delete(one));
      }
      near.on('data', (bytes: Buffer) => {
        this.#captured?.push(bytes);
        if (isAlive()) far.write(bytes);
      });
      far.setEncoding('latin1').on('data', (text: string) => {
        if (this.#toLose?.test(text)) this.#toLose = undefined;
        else if (isAlive()) near.write(edit(text), 'latin1');
      });
    });
    this.#workspace.defer(() => server.close());
    await once(server.listen(port, HOST), 'listening');
  }

  async #forwardDatagrams(port: number, target: number): Promise<void> {
    const near = createSocket('udp4');
    const flows = new Map<string, { far: Datagrams; isAlive(): boolean }>();
    near.on('message', (bytes, source) => {
      const key = `${source.address} ${source.port}`;
      const flow = flows.get(key) ?? { far: createSocket('udp4'), isAlive: this.#newFlow() };
      if (!flows.has(key)) {
        flows.set(key, flow);
        flow.far
          .bind(0, this.#source)
          .on('message', (back) => flow.isAlive() && near.send(back, source.port, source.address));
      }
      if (flow.isAlive()) flow.far.send(bytes, target, HOST);
    });
    this.#workspace.defer(() => {
      for (const socket of [near, ...[...flows.values()].map(({ far }) => far)]) socket.close();
    });
    await once(near.bind(port, HOST), 'listening');
  }
}
