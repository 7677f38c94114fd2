import { Tally } from '../../../base/network/sources.ts';

/**
 * A queue in which no source may hold more places than are still free: the dynamic threshold of shared-memory
 * switches. So n sources that never let up hold a share of 1/(n + 1) each, and as much stays free for the rest.
 */
export class FairQueue {
  readonly #places: number;
  readonly #sources: string[] = [];
  readonly #held = new Tally();

  constructor(places: number) {
    this.#places = places;
  }

  get length(): number {
    return this.#sources.length;
  }

  join(source: string): boolean {
    if (this.#held.of(source) >= this.#places - this.length) return false;
    this.#sources.push(source);
    this.#held.add(source, 1);
    return true;
  }

  /** Frees the oldest places. */
  serve(count: number): void {
    for (const source of this.#sources.splice(0, count)) this.#held.add(source, -1);
  }
}
