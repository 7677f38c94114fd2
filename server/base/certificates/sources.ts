/** When a certificate is replaced: as its files change, as it ages, or when its CA says. */

import { OperatorError } from '../errors.ts';
import type { Certified } from './authority.ts';
import { readCertified } from './certificates.ts';
import { type Source, validityOf } from './renewing-certificate.ts';

const FILES_MS = 2000;
const LOCAL_MS = 60_000;
/** Let's Encrypt allows five failures an hour. */
const ORDER_PAUSE_MS = 3600 * 1000;
/** Between two questions to the CA, if it names no pause itself, and at the least (RFC 9773 section 4.3). */
const USUAL_ASK_MS = 6 * 3600 * 1000;
const LEAST_ASK_MS = 60_000;
/** A private CA's certificates may last minutes. Every pause then shrinks, down to this. */
const LEAST_PAUSE_MS = 250;

/** What the CA says about a certificate. Times are Unix milliseconds on its clock. */
export interface Advice {
  date: number;
  /** What an order calls this certificate, if the CA knows RFC 9773. */
  id?: string;
  window?: { start: number; end: number };
  askAgainMs?: number;
}

/** The CA is away or busy, and has said nothing against the order. */
export class CaUnavailable extends OperatorError {
  readonly retryAfterMs: number;

  constructor(message: string, retryAfterMs = 0) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

/** Reading them again notices every way of replacing them: in place, by a rename, or by a link. */
export const fromFiles = (folder: string, certificate: string, key: string): Source => ({
  pauseMs: () => FILES_MS,
  next: () => readCertified(folder, certificate, key),
});

/** The time at which `share` of its life is left. */
function whenLeft(share: number, certificate: Certified): number {
  const { from, to } = validityOf(certificate);
  return to - (to - from) * share;
}

/** One that is not valid yet was issued while the clock was ahead. */
export const fromLocalAuthority = (issue: () => Promise<Certified>): Source => ({
  pauseMs: () => LOCAL_MS,
  next: async (current) =>
    validityOf(current).from <= Date.now() && Date.now() < whenLeft(1 / 3, current) ? current : issue(),
});

interface Authority {
  ask(current: Certified, stopped: AbortSignal): Promise<Advice>;
  order(replaces: string | undefined, stopped: AbortSignal): Promise<Certified>;
}

/** `place` is where in the CA's window this server renews, from 0 to 1, so that not all do at one moment. */
export function fromAcme({ ask, order }: Authority, place = Math.random()): Source {
  let pauseMs = 0;
  return {
    pauseMs: () => pauseMs,
    async next(current, stopped) {
      const { from, to } = validityOf(current);
      const scaled = (ms: number) => Math.min(ms, Math.max((to - from) / 100, LEAST_PAUSE_MS));
      pauseMs = scaled(ORDER_PAUSE_MS);

      const { date, id, window, askAgainMs = scaled(USUAL_ASK_MS) } = await ask(current, stopped);
      // Whatever the CA says, some time is left for trying again.
      const due = window
        ? Math.min(window.start + place * (window.end - window.start), whenLeft(1 / 6, current))
        : whenLeft(1 / 3, current);
      if (date < due) {
        pauseMs = Math.max(Math.min(due - date, askAgainMs), scaled(LEAST_ASK_MS));
        return current;
      }
      return order(id, stopped).catch((error) => {
        if (error instanceof CaUnavailable) pauseMs = Math.max(pauseMs, error.retryAfterMs);
        throw error;
      });
    },
  };
}
