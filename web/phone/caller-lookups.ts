/**
 * What a ringing phone asks its home. Strangers decide how often the phone rings, so calls share the answers, and
 * no number of calls uses up the device's allowance of requests.
 */
import type { Issuer } from '../../shared/call-keys/certificate.ts';
import type { VaultContents } from '../../shared/call-keys/vault.ts';
import { type DomainDocument, verifyDocument } from '../../shared/domain-document.ts';
import type { Holdings } from '../../shared/links/api.ts';
import { pause } from './waiting.ts';

const DOCUMENT_KEPT_MS = 60_000;
const MAX_DOCUMENTS = 10;
const HOLDINGS_INTERVAL_MS = 2000;

export interface Sources {
  /** A domain's document, not yet verified. */
  document(domain: string): Promise<unknown>;
  holdings(): Promise<Holdings>;
  /** The home's time, in seconds. */
  now(): number;
}

export type CallingDomain = Issuer & Pick<DomainDocument, 'recordDays'>;

export class CallerLookups {
  readonly #sources: Sources;
  readonly #issuers = new Map<string, Promise<CallingDomain | undefined>>();
  #nextHoldings: Promise<Holdings> | undefined;
  #interval = Promise.resolve();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  get now(): number {
    return this.#sources.now();
  }

  /**
   * The key that vouches for a domain's names: its pin, or else the one in its document. That is fetched for a
   * pinned domain too, or the home could test which domains are pinned.
   */
  async issuerOf(domain: string, { domains }: VaultContents): Promise<CallingDomain | undefined> {
    if (!this.#issuers.has(domain) && this.#issuers.size < MAX_DOCUMENTS) {
      this.#issuers.set(domain, this.#fetchIssuer(domain));
      setTimeout(() => this.#issuers.delete(domain), DOCUMENT_KEPT_MS);
    }
    const [fetched, pin] = [await this.#issuers.get(domain), new Map(domains).get(domain)];
    return pin && pin !== fetched?.signingKey ? { domain, signingKey: pin } : fetched;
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

  /** Without a good document there is no issuer, and a name that needs one is not shown as proved. */
  #fetchIssuer(domain: string): Promise<CallingDomain | undefined> {
    return this.#sources
      .document(domain)
      .then((document) => verifyDocument(document, domain, this.now))
      .catch(() => undefined);
  }
}
