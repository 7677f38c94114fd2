/** Notices when this machine's clock and another domain's differ, since no request passes between them then. */

import { LRUCache } from 'lru-cache';
import { PEER_LIMITS } from '../../../shared/base/limits.ts';
import { now } from '../../base/clock.ts';
import type { Log } from '../../base/log.ts';
import type { Response } from '../../sip/protocol/engine.ts';
import { Refusal } from '../../sip/protocol/refusal.ts';
import type { Peers } from './peers.ts';

/** Calls still work at this difference, which leaves the operator time to act. */
const WARNING_SECONDS = 60;
/** A refusal took a moment to come back. */
const TRANSIT_SECONDS = 5;
/** A warning is given once in this time. Each line dates somebody's attempt to call. */
const QUIET_MS = 600_000;
const MAX_DOMAINS = 2000;
/** Why a document is refused when one of the two clocks is wrong by a day or more. */
export const DATE_ERRORS = new Set<unknown>(['expired', 'CERT_HAS_EXPIRED', 'CERT_NOT_YET_VALID']);
const REMEDY = 'Check this clock with "sotto doctor".';

/** What a device is told when the other domain has refused its request because of the two clocks. */
export const CLOCKS_DIFFER = new Refusal(412);

/** It carries this machine's date (RFC 3261 section 20.17), so that the signer can see whether that is the cause. */
export const refuseSignature = (): Refusal =>
  new Refusal(403, { date: new Date(now() * 1000).toUTCString() });

type Answer = Pick<Response, 'status' | 'headers'> | undefined;

/** The other domain's date, if it has refused a signature and is too far from ours to have taken any. */
function refusingDate(response: Answer): number | undefined {
  const date = response?.status === 403 ? Date.parse(response.headers.date ?? '') / 1000 : Number.NaN;
  return Math.abs(now() - date) >= PEER_LIMITS.clockSkewSeconds - TRANSIT_SECONDS ? date : undefined;
}

export const saysClocksDiffer = (response: Answer): boolean => refusingDate(response) !== undefined;

export class OtherClocks {
  readonly #peers: Peers;
  readonly #log: Log;
  readonly #misdated = new LRUCache<string, true>({ max: MAX_DOMAINS, ttl: QUIET_MS });
  readonly #warned = new LRUCache<string, true>({ max: MAX_DOMAINS, ttl: QUIET_MS });

  constructor(peers: Peers, log: Log) {
    this.#peers = peers;
    this.#log = log;
  }

  /** `date` is what that domain's clock showed a moment ago. */
  compare(domain: string, date: number): void {
    const seconds = Math.round(Math.abs(now() - date));
    if (seconds >= WARNING_SECONDS) {
      const side = date < now() ? 'ahead of' : 'behind';
      const effect = `Calls fail from ${PEER_LIMITS.clockSkewSeconds} s.`;
      void this.#warn(domain, `This machine's clock is ${seconds} s ${side} another domain's. ${effect}`);
    }
  }

  /** A response from that domain. */
  heard(domain: string, response: Answer): void {
    const date = refusingDate(response);
    if (date !== undefined) this.compare(domain, date);
  }

  /** `code` is that of the error with which the fetch of its document has failed. */
  fetchFailed(domain: string, code: unknown): void {
    if (!DATE_ERRORS.has(code)) return void this.#misdated.delete(domain);
    this.#misdated.set(domain, true);
    void this.#warn(
      domain,
      "By this machine's clock, another domain's certificate or document is not valid.",
    );
  }

  /** After a fetch of that domain's document has failed: whether a date was the cause. */
  isMisdated(domain: string): boolean {
    return this.#misdated.has(domain);
  }

  /** Only a peer is named: any other domain came from somebody's call. */
  async #warn(domain: string, message: string): Promise<void> {
    // A store that is down is reported by itself.
    const peer = (await this.#peers.get(domain).catch(() => undefined))?.domain;
    if (this.#warned.has(peer ?? '')) return;
    this.#warned.set(peer ?? '', true);
    this.#log.warn({ peer }, `${message} ${REMEDY}`);
  }
}
