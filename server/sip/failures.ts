import { LRUCache } from 'lru-cache';
import { networkOf, type Spared } from '../edge/index.ts';
import { QUOTA_SECONDS } from '../state/quotas.ts';
import type { Request } from './engine.ts';

/** Failures in `QUOTA_SECONDS`. */
const MOST = {
  /** For a source's flows together. */
  source: 30,
  /** For each flow, once its source has had those. New connections have a rate, and so these have one too. */
  flow: 3,
  /** For a source's UDP flows together, beyond those first ones. Another port costs a sender nothing. */
  datagrams: 300,
};
const MAX_COUNTS = 100_000;

type Sender = Pick<Request, 'protocol' | 'source_address' | 'source_port'>;
type Count = [kind: keyof typeof MOST, key: string];

/**
 * Bounds what failed Digest authentications cost: each takes a private-key operation and a place in the replay memory.
 * They are no danger otherwise, since a device's password is random. So every flow keeps a few tries of its own,
 * whatever the others at its address do. A flow ends at one node, so the counts are local, and depend on no store.
 */
export class Failures {
  readonly #spared: Spared;
  readonly #counts = new LRUCache<string, { used: number }>({ max: MAX_COUNTS, ttl: QUOTA_SECONDS * 1000 });

  constructor(spared: Spared) {
    this.#spared = spared;
  }

  /**
   * Counts an attempt as a failure before it is checked, so that a burst stays within the bounds too. Gives the function
   * that takes that back, or nothing if there is no room.
   */
  charge({ protocol, source_address: address, source_port: port }: Sender): (() => void) | undefined {
    if (this.#spared(address)) return () => {};
    const source = networkOf(address);
    const own: Count[] = [['flow', `${protocol} ${address} ${port}`]];
    if (protocol === 'udp') own.push(['datagrams', source]);
    return this.#chargeAll([['source', source]]) ?? this.#chargeAll(own);
  }

  #chargeAll(wanted: Count[]): (() => void) | undefined {
    if (wanted.some(([kind, key]) => (this.#counts.get(`${kind} ${key}`)?.used ?? 0) >= MOST[kind]))
      return undefined;
    const counts = wanted.map(([kind, key]) => this.#countOf(`${kind} ${key}`));
    for (const count of counts) count.used++;
    return () => {
      for (const count of counts) count.used--;
    };
  }

  #countOf(name: string): { used: number } {
    const count = this.#counts.get(name) ?? { used: 0 };
    // The period begins with the first failure.
    if (count.used === 0) this.#counts.set(name, count);
    return count;
  }
}
