import type { Flow } from '../flow.ts';
import { limits } from '../limits.ts';

export interface Connection extends Flow {
  destroy(): void;
}

/** The connections that peers have opened, by transport, address and port. */
export class AcceptedConnections {
  readonly #byKey = new Map<string, Connection>();
  readonly #perAddress = new Map<string, number>();
  #closed = false;

  get size(): number {
    return this.#byKey.size;
  }

  get(key: string): Connection | undefined {
    return this.#byKey.get(key);
  }

  hasRoomFor(address: string): boolean {
    if (this.#closed || this.size >= limits.connections) return false;
    return (this.#perAddress.get(address) ?? 0) < limits.connectionsPerAddress;
  }

  add(connection: Connection): void {
    // The same source can only come again once its earlier connection is dead, which we may not have seen yet.
    const earlier = this.#byKey.get(connection.key);
    if (earlier) this.remove(earlier);
    earlier?.destroy();
    this.#byKey.set(connection.key, connection);
    this.#count(connection.address, 1);
  }

  remove(connection: Connection): void {
    if (this.#byKey.get(connection.key) !== connection) return;
    this.#byKey.delete(connection.key);
    this.#count(connection.address, -1);
  }

  shed(): void {
    for (const connection of this.#byKey.values()) if (!connection.busy) connection.destroy();
  }

  close(): void {
    this.#closed = true;
    for (const connection of this.#byKey.values()) {
      this.remove(connection);
      connection.destroy();
    }
  }

  #count(address: string, change: number): void {
    const count = (this.#perAddress.get(address) ?? 0) + change;
    if (count > 0) this.#perAddress.set(address, count);
    else this.#perAddress.delete(address);
  }
}
