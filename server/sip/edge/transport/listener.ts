import { once } from 'node:events';
import type { AddressInfo, Server, Socket } from 'node:net';
import { awaitClose } from './environment.ts';

/** A TCP or TLS server that owns its sockets, even those that are still in the handshake. */
export class Listener {
  readonly #server: Server;
  readonly #onBug: (error: unknown) => void;
  readonly #sockets = new Set<Socket>();

  constructor(server: Server, onBug: (error: unknown) => void) {
    this.#server = server;
    this.#onBug = onBug;
    server.on('connection', (socket) => {
      this.#sockets.add(socket);
      socket.on('error', awaitClose).on('close', () => this.#sockets.delete(socket));
    });
  }

  async listen(host: string, port: number): Promise<number> {
    await once(this.#server.listen(port, host), 'listening');
    this.#server.on('error', this.#onBug);
    return (this.#server.address() as AddressInfo).port;
  }

  close(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    // The callback's only error says that the server was not listening, which is as good.
    return new Promise((resolve) => this.#server.close(() => resolve()));
  }
}
