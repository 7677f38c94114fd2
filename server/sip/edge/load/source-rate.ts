import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';

/** A rate for each source, by the generic cell rate algorithm (ITU-T I.371). It is local, and never waits. */
export class SourceRate {
  readonly #now: () => number;
  readonly #gapMs: number;
  readonly #burstMs: number | undefined;
  /** When each source will have paid for all that it has done. */
  readonly #paidAt = new Map<string, number>();

  /** A source may be `atOnce` events ahead of the rate, or else `limits.burstMs`. */
  constructor(perSecond: number, now: () => number, atOnce?: number) {
    this.#now = now;
    this.#gapMs = 1000 / perSecond;
    this.#burstMs = atOnce && atOnce * this.#gapMs;
  }

  /** How many sources it remembers. */
  get size(): number {
    return this.#paidAt.size;
  }

  /** Counts one event, unless that is one too many. */
  take(source: string): boolean {
    return this.borrow(source, 0) === 0;
  }

  /** Gives the milliseconds by which one more event is early. It is counted unless they exceed `mostMs`. */
  borrow(source: string, mostMs: number): number {
    const now = this.#now();
    const paidAt = Math.max(this.#paidAt.get(source) ?? now, now) + this.#gapMs;
    const early = Math.max(0, paidAt - now - (this.#burstMs ?? EDGE_LIMITS.burstMs));
    if (early <= mostMs) this.#paidAt.set(source, paidAt);
    return early;
  }

  /** Forgets the sources that owe nothing. */
  sweep(): void {
    const now = this.#now();
    for (const [source, paidAt] of this.#paidAt) if (paidAt <= now) this.#paidAt.delete(source);
  }
}
