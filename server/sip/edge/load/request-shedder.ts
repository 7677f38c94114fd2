import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { type IsExempt, networkOf } from '../../../base/network/sources.ts';
import { TRANSACTION_TIMEOUT } from '../base/timing.ts';
import { FairQueue } from './fair-queue.ts';
import { SourceRate } from './source-rate.ts';

/** Where a request comes from. A `Flow` is one. */
export interface Sender {
  readonly key: string;
  readonly address: string;
  readonly reliable: boolean;
  readonly known: boolean;
}

export interface NewRequest {
  method: string;
  callId: string;
}

/**
 * Decides which new requests the server takes on. Its clock is the event loop: each turn does all the work that
 * waits, so turns grow as long as the backlog. Every request that is let in takes a place in a queue, of which each
 * turn frees a few. The queue is only an account, and delays nothing. An idle loop empties it at once, however slow
 * the machine or long its last stall; it fills only while turn after turn brings more than that few. From then on
 * the server takes just what keeps its turns short, and it is open again as soon as the excess ends.
 */
export class RequestShedder {
  readonly #now: () => number;
  readonly #isExempt: IsExempt;
  /** Kinds of request that must not crowd each other out have a queue each. */
  readonly #lanes = new Map<string, { queue: FairQueue; reliable: boolean }>();
  /** Until when each request that was let in may come once more, to answer its challenge. The oldest is first. */
  readonly #passes = new Map<string, number>();
  readonly #datagrams: SourceRate;

  constructor(now: () => number, isExempt: IsExempt) {
    this.#now = now;
    this.#isExempt = isExempt;
    this.#datagrams = new SourceRate(EDGE_LIMITS.strangerMessagesPerSecond, now);
  }

  /** Whether `turn` has anything to do. */
  get busy(): boolean {
    return this.#lanes.size > 0;
  }

  /** How many sources and requests it remembers. */
  get size(): number {
    return this.#passes.size + this.#datagrams.size;
  }

  admits({ method, callId }: NewRequest, sender: Sender): boolean {
    const pass = `${sender.key} ${callId}`;
    if (this.#passes.delete(pass)) return true;
    if (!this.isWithinRate(sender) || !this.#join(method, sender)) return false;
    this.#passes.set(pass, this.#now() + TRANSACTION_TIMEOUT);
    if (this.#passes.size > EDGE_LIMITS.passes) this.#passes.delete(this.#passes.keys().next().value ?? '');
    return true;
  }

  /** Counts a request that belongs to no call. Only datagrams are counted here: a connection can be slowed down. */
  isWithinRate({ address, reliable }: Sender): boolean {
    return reliable || this.#isExempt(address) || this.#datagrams.take(networkOf(address));
  }

  /** A turn of the event loop has ended. If it left datagrams unread, its shortness is no sign of spare time. */
  turn(datagramsLeft: boolean): void {
    for (const [name, { queue, reliable }] of this.#lanes) {
      queue.serve(datagramsLeft && !reliable ? 1 : EDGE_LIMITS.requestsPerTurn);
      if (queue.length === 0) this.#lanes.delete(name);
    }
  }

  sweep(): void {
    const now = this.#now();
    for (const [pass, until] of this.#passes) {
      if (until > now) break;
      this.#passes.delete(pass);
    }
    this.#datagrams.sweep();
  }

  /**
   * Each kind of request has its own queue, so that a flood of one kind cannot delay the others. The kinds are:
   * known or unknown sender, connection or datagram (whose source can be forged), and registration or call.
   * All exempt addresses count as one source, with room for a load test's deepest queue.
   */
  #join(method: string, { address, reliable, known }: Sender): boolean {
    const isExempt = this.#isExempt(address);
    const name = `${isExempt ? 'exempt' : known} ${reliable} ${method === 'REGISTER'}`;
    let lane = this.#lanes.get(name);
    if (!lane) {
      lane = {
        queue: new FairQueue(isExempt ? 2 * EDGE_LIMITS.exemptBacklog : EDGE_LIMITS.backlog),
        reliable,
      };
      this.#lanes.set(name, lane);
    }
    return lane.queue.join(isExempt ? '' : networkOf(address));
  }
}
