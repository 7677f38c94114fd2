import { LRUCache } from 'lru-cache';
import type { Log } from '../../base/log.ts';
import type { Response } from '../../sip/protocol/engine.ts';
import { saysBusy } from '../../sip/protocol/refusal.ts';
import { OtherClocks } from './clocks.ts';
import type { Peers } from './peers.ts';

/** A peer is named once in this time. Each line dates somebody's attempt to call it. */
const QUIET_MS = 600_000;
const MAX_NAMED = 2000;

/** Whether the domain could not be reached. A response with an empty source was made up by the engine. */
function isSilence(response: Response, rang: boolean): boolean {
  const { status, source_address: source } = response;
  if (saysBusy(response)) return false;
  // After ringing, a 408 is the domain's own answer that nobody picked up.
  if (status === 408) return !rang || source === '';
  return status === 503 || status === 504 || (status === 487 && source === '');
}

/**
 * The peers that did not answer the last thing asked of them. Only peers are known by name: any other domain came
 * from what somebody dialled.
 */
export class PeerOutages {
  /** A clock is the one cause that this machine's operator may have to mend. */
  readonly clocks: OtherClocks;
  readonly #peers: Peers;
  readonly #log: Log;
  readonly #down = new Set<string>();
  /** Domains that have failed, until the store has said whether they are peers, or they answer after all. */
  readonly #doubted = new Set<string>();
  readonly #named = new LRUCache<string, true>({ max: MAX_NAMED, ttl: QUIET_MS });

  constructor(peers: Peers, log: Log) {
    this.clocks = new OtherClocks(peers, log);
    this.#peers = peers;
    this.#log = log;
  }

  /** `rang` says whether a provisional response came before this one. */
  noteResponse(domain: string, response: Response, rang: boolean): void {
    this.clocks.heard(domain, response);
    if (isSilence(response, rang)) void this.failed(domain, 'sip', response.status);
    else this.answered(domain);
  }

  answered(domain: string): void {
    this.#doubted.delete(domain);
    this.#down.delete(domain);
  }

  /** Never rejects. */
  async failed(domain: string, what: 'document' | 'sip', code: unknown): Promise<void> {
    if (what === 'document') this.clocks.fetchFailed(domain, code);
    this.#doubted.add(domain);
    // A store that is down is reported by itself.
    const peer = await this.#peers.get(domain).catch(() => undefined);
    if (!this.#doubted.delete(domain) || !peer) return;
    this.#down.add(domain);
    if (this.#named.has(domain)) return;
    this.#named.set(domain, true);
    this.#log.warn({ peer: domain, what, code }, 'A peer cannot be reached');
  }

  list(): string[] {
    return [...this.#down].sort();
  }
}
