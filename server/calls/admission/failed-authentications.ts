import { LRUCache } from 'lru-cache';
import { FAILED_DIGEST_LIMITS } from '../../../shared/base/limits.ts';
import { type IsExempt, networkOf } from '../../base/network/sources.ts';
import type { Request } from '../../sip/protocol/engine.ts';
import { QUOTA_SECONDS } from '../../storage/state/quotas.ts';

const MAX_COUNTS = 100_000;

type Sender = Pick<Request, 'protocol' | 'source_address' | 'source_port'>;
type Count = [kind: keyof typeof FAILED_DIGEST_LIMITS, key: string];

/**
 * Bounds what failed Digest authentications cost: each takes a private-key operation and a place in the replay memory.
 * They are no danger otherwise, since a device's password is random. So every flow keeps a few tries of its own,
 * whatever the others at its address do. A flow ends at one node, so the counts are local, and depend on no store.
 */
export class FailedAuthentications {
  readonly #isExempt: IsExempt;
  readonly #counts = new LRUCache<string, { used: number }>({ max: MAX_COUNTS, ttl: QUOTA_SECONDS * 1000 });

  constructor(isExempt: IsExempt) {
    this.#isExempt = isExempt;
  }

  /**
   * Counts an attempt as a failure before it is checked, so that a burst stays within the bounds too. Gives the function
   * that takes that back, or nothing if there is no room.
   */
  charge({ protocol, source_address: address, source_port: port }: Sender): (() => void) | undefined {
    if (this.#isExempt(address)) return () => {};
    const source = networkOf(address);
    const own: Count[] = [['flow', `${protocol} ${address} ${port}`]];
    if (protocol === 'udp') own.push(['datagrams', source]);
    return this.#chargeAll([['source', source]]) ?? this.#chargeAll(own);
  }

  #chargeAll(wanted: Count[]): (() => void) | undefined {
    if (
      wanted.some(
        ([kind, key]) => (this.#counts.get(`${kind} ${key}`)?.used ?? 0) >= FAILED_DIGEST_LIMITS[kind],
      )
    )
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
