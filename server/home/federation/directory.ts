import { rootCertificates } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { ROUTES } from '../../../shared/api/home.ts';
import { PEER_LIMITS } from '../../../shared/base/limits.ts';
import { importVerifyingKey } from '../../../shared/base/signatures.ts';
import type { DomainDocument } from '../../../shared/federation/domain-document.ts';
import type { Log } from '../../base/log.ts';
import { hostOfUrl, resolveHost } from '../../base/network/address-guard.ts';
import type { FetchError } from '../../base/network/fetch-json.ts';
import type { Place } from '../../sip/edge/index.ts';
import { formatHop, type Hop, readHop } from '../../sip/protocol/hop.ts';
import type { Asker, Quotas } from '../../storage/state/quotas.ts';
import { AllowedHops } from './allowed-hops.ts';
import { fetchDocument } from './fetch-document.ts';
import type { Consent, OrdinaryDomains } from './ordinary.ts';
import { PeerOutages } from './outages.ts';
import type { Peer, Peers } from './peers.ts';

const CACHE_MS = 300_000;
/** Enough to set up one call. With longer, the other domain could link two calls by the lack of a fetch between them. */
const ASKER_MS = 10_000;
const REFRESH_MS = 60_000;

export interface Listing {
  document: DomainDocument;
  verifyingKey: CryptoKey;
}

const cacheFor = (ttl: number) =>
  new LRUCache<string, Promise<Listing | undefined>>({ max: PEER_LIMITS.documents, ttl });

/** All that the operator said of the domain, so that `peer add` takes effect at once. */
const keyOf = ({ domain, url, ca }: Peer) => `${domain} ${url} ${ca}`;

/**
 * What this domain knows of the others: their documents, and the hops that lead to them. A document that is already
 * here comes faster and costs no quota, so whether it is here must never depend on somebody else's calls.
 */
export class Directory {
  readonly outages: PeerOutages;
  readonly #peers: Peers;
  readonly #quotas: Quotas;
  readonly #ordinary: OrdinaryDomains | undefined;
  /** For everyone, since `followPeers` fetches them whether or not anybody calls. */
  readonly #ofPeers = cacheFor(CACHE_MS);
  /** Of other domains, by asker and domain. */
  readonly #asked = cacheFor(ASKER_MS);
  /** Of other domains that have called. Only a request that they have signed is served from here. */
  readonly #ofSigners = cacheFor(CACHE_MS);
  readonly #permits: AllowedHops;

  constructor(peers: Peers, quotas: Quotas, log: Log, ordinary?: OrdinaryDomains) {
    this.#ordinary = ordinary;
    this.#permits = new AllowedHops(ordinary);
    this.#peers = peers;
    this.#quotas = quotas;
    this.outages = new PeerOutages(peers, log);
  }

  async isPeer(domain: string): Promise<boolean> {
    return (await this.#peers.get(domain)) !== undefined;
  }

  /** A peer always signs, so an unsigned request in its name is a forgery, or a proxy has stripped the signature. */
  async takesUnsigned(domain: string): Promise<boolean> {
    return this.#ordinary?.takesCallsFrom(domain) !== false && !(await this.isPeer(domain));
  }

  /** Fetches every peer's document at intervals. Gives the function that stops it. */
  followPeers(): () => void {
    const refresh = async (peer: Peer) => {
      const listing = await fetchListing(peer.domain, peer);
      this.#ofPeers.set(keyOf(peer), Promise.resolve(listing));
    };
    // A failure is reported when somebody needs the document.
    const refreshAll = async () => Promise.allSettled((await this.#peers.all()).map(refresh));
    const round = () => void refreshAll().catch(() => {});
    const timer = setInterval(round, REFRESH_MS);
    round();
    return () => clearInterval(timer);
  }

  /** `asker` is whoever made this necessary; a fetch counts against them. */
  async lookUp(domain: string, asker: Asker): Promise<Listing | undefined> {
    return this.#listing(domain, await this.#peers.get(domain), asker);
  }

  /** Checks a request in a domain's name. `check` gives nothing unless the key has signed the request. */
  async verify<T>(domain: string, source: string, check: (key: CryptoKey) => T | undefined) {
    const checkWith = (listing: Listing | undefined) => {
      const signed = listing && check(listing.verifyingKey);
      return signed ? { listing, signed } : undefined;
    };
    const peer = await this.#peers.get(domain);
    if (peer) return checkWith(await this.#listing(domain, peer, source));
    // Many senders can share a source, so a forger causes a fetch every time, and learns nothing from it.
    const known = checkWith(await this.#ofSigners.get(domain));
    if (known) return known;
    const fresh = checkWith(await this.#fetchCounted(domain, source));
    if (fresh) this.#ofSigners.set(domain, Promise.resolve(fresh.listing));
    return fresh;
  }

  /** Where a Sotto domain takes SIP over WebSocket: beside its document. */
  async socketOf(domain: string, asker: Asker) {
    const peer = await this.#peers.get(domain);
    if (!(await this.#listing(domain, peer, asker))) return undefined;
    const url = `${peer?.url ?? `https://${domain}`}${ROUTES.sip}`.replace(/^http/, 'ws');
    const address = await resolveHost(hostOfUrl(new URL(url)), peer !== undefined);
    return address ? { url, address, ca: peer?.ca ?? undefined } : undefined;
  }

  /** The next hop to a domain, as a URI, or nothing if there is no permitted way. */
  async route(domain: string, asker: Asker, consent?: Consent): Promise<string | undefined> {
    const peer = await this.#peers.get(domain);
    if (!peer && this.#ordinary?.serves(domain, consent)) return this.#ordinary.route(domain, asker);
    // From loopback HTTP nobody can have changed the document, so the CA that it names is trusted.
    const trustsDocument = peer?.url.startsWith('http:') && !peer.ca;
    const needsDocument = !peer?.via || (trustsDocument && peer.via.endsWith('=tls'));
    const document = needsDocument ? (await this.#listing(domain, peer, asker))?.document : undefined;
    const hop = readHop(peer?.via ?? document?.sip ?? '');
    if (!hop || (!peer?.via && hop.transport !== 'tls')) return undefined;
    const own = trustsDocument ? document?.ca : peer?.ca;
    // A proxy on the way is not the peer, and may well have a public certificate.
    const ca = own ? [own, ...(peer?.via ? rootCertificates : [])] : undefined;
    return (await this.#permits.grant(hop, { peer, ca })) ? formatHop(hop) : undefined;
  }

  /** Is asked before the SIP engine connects anywhere. */
  dial(hop: Hop): Promise<Place | undefined> {
    return this.#permits.placeOf(hop);
  }

  #listing(domain: string, peer: Peer | undefined, asker: Asker): Promise<Listing | undefined> {
    const [cache, key] = peer ? [this.#ofPeers, keyOf(peer)] : [this.#asked, `${idOf(asker)} ${domain}`];
    const known = cache.get(key);
    if (known) return known;
    const fetching = peer ? this.#fetch(domain, peer) : this.#fetchCounted(domain, asker);
    const forget = () => cache.delete(key);
    cache.set(key, fetching);
    fetching.then((listing) => listing ?? forget(), forget);
    return fetching;
  }

  async #fetchCounted(domain: string, asker: Asker): Promise<Listing | undefined> {
    return (await this.#quotas.take('lookups', asker)) ? this.#fetch(domain, undefined) : undefined;
  }

  async #fetch(domain: string, peer: Peer | undefined): Promise<Listing | undefined> {
    try {
      const listing = await fetchListing(domain, peer);
      this.outages.answered(domain);
      return listing;
    } catch (error) {
      await this.outages.failed(domain, 'document', (error as FetchError).code);
      return undefined;
    }
  }
}

const idOf = (asker: Asker) => (typeof asker === 'string' ? asker : asker.device);

async function fetchListing(domain: string, peer: Peer | undefined): Promise<Listing> {
  const document = await fetchDocument(domain, peer);
  return { document, verifyingKey: await importVerifyingKey(document.signingKey) };
}
