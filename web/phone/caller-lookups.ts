/**
 * What a ringing phone asks its home. Strangers decide how often the phone rings, so calls share the answers, and
 * no number of calls uses up the device's allowance of requests.
 */
import type { Holdings } from '../../shared/links/api.ts';
import { pause } from './waiting.ts';

const HOLDINGS_INTERVAL_MS = 2000;

export interface Sources {
  holdings(): Promise<Holdings>;
  /** The home's time, in seconds. */
  now(): number;
}

export class CallerLookups {
  readonly #sources: Sources;
  #nextHoldings: Promise<Holdings> | undefined;
  #interval = Promise.resolve();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  get now(): number {
    return this.#sources.now();
  }

  /** Never older than the call to this method. Calls that come close together wait for the same request. */
  holdings(): Promise<Holdings> {
    this.#nextHoldings ??= this.#interval.then(() => {
      this.#nextHoldings = undefined;
      this.#interval = pause(HOLDINGS_INTERVAL_MS);
      return this.#sources.holdings();
    });
    return this.#nextHoldings;
  }
}
