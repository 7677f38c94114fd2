import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { type IsExempt, networkOf, Tally } from '../../../base/network/sources.ts';
import type { Flow } from '../base/flow.ts';

export interface Connection extends Flow {
  destroy(): void;
}

/** The connections that peers have opened, by transport, address and port. */
export class AcceptedConnections {
  readonly #byKey = new Map<string, Connection>();
  readonly #perSource = new Tally();
  readonly #isExempt: IsExempt | undefined;
  #closed = false;

  constructor(isExempt?: IsExempt) {
    this.#isExempt = isExempt;
  }

  get size(): number {
    return this.#byKey.size;
  }

  get(key: string): Connection | undefined {
    return this.#byKey.get(key);
  }

  hasRoomFor(address: string): boolean {
    if (this.#closed || this.size >= EDGE_LIMITS.connections) return false;
    return (
      this.#perSource.of(networkOf(address)) < EDGE_LIMITS.connectionsPerAddress ||
      !!this.#isExempt?.(address)
    );
  }

  add(connection: Connection): void {
    // The same source can only come again once its earlier connection is dead, which we may not have seen yet.
    const earlier = this.#byKey.get(connection.key);
    if (earlier) this.remove(earlier);
    earlier?.destroy();
    this.#byKey.set(connection.key, connection);
    this.#perSource.add(networkOf(connection.address), 1);
  }

  remove(connection: Connection): void {
    if (this.#byKey.get(connection.key) !== connection) return;
    this.#byKey.delete(connection.key);
    this.#perSource.add(networkOf(connection.address), -1);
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
}
