import { Resolver } from 'node:dns/promises';
import { rootCertificates } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { PEER_LIMITS } from '../../../shared/base/limits.ts';
import { isSealed } from '../../../shared/sealed-id/format.ts';
import { ORDINARY_HEADER } from '../../../shared/sip/headers.ts';
import { readAuthorities } from '../../base/certificates/certificates.ts';
import type { Config } from '../../base/config/config.ts';
import { inAnyOf, isPublicAddress, isPublicName } from '../../base/network/address-guard.ts';
import type { Place } from '../../sip/edge/index.ts';
import type { Request } from '../../sip/protocol/engine.ts';
import { formatHop, type Hop } from '../../sip/protocol/hop.ts';
import type { Party } from '../../sip/protocol/party.ts';
import type { Asker, Quotas } from '../../storage/state/quotas.ts';
import type { DataFolder } from '../keys/data-folder.ts';
import { type Dns, type Location, locate } from './srv.ts';

const ANY = '*';
/** Node does not give the lifetime of SRV records. */
const CACHE_MS = 60_000;
const MAX_DOMAINS = 2000;
const RESOLVER = { timeout: 2000, tries: 2 };

/** Why a call may leave for an ordinary domain: the person chose that, or it hides nothing anyway. */
export type Consent = 'chosen' | 'plain';

/** A sealed target never may: only a Sotto domain could open it, and nothing is tried in its place. */
export function consentOf({ method, headers }: Request, from: Party, to: Party): Consent | undefined {
  if (method !== 'INVITE' || isSealed(to.user)) return undefined;
  if (headers[ORDINARY_HEADER.toLowerCase()] === '1') return 'chosen';
  return isSealed(from.user) ? undefined : 'plain';
}

function resolverAt(servers: string[]): Dns {
  const resolver = new Resolver(RESOLVER);
  if (servers.length > 0) resolver.setServers(servers);
  return resolver;
}

export async function openOrdinaryDomains(
  { folder, config }: DataFolder,
  quotas: Quotas,
): Promise<OrdinaryDomains> {
  const { ordinary } = config;
  return new OrdinaryDomains(ordinary, quotas, await readAuthorities(folder, ordinary.ca, 'ordinary.ca'));
}

/** The SIP domains that do not run Sotto: which of them the operator allows, and the way to each. */
export class OrdinaryDomains {
  readonly #settings: Config['ordinary'];
  readonly #quotas: Quotas;
  readonly #ca: string[] | undefined;
  readonly #dns: Dns;
  readonly #locations = new LRUCache<string, Promise<Location | undefined>>({
    max: MAX_DOMAINS,
    ttl: CACHE_MS,
  });
  /** By next hop. Only addresses that passed the guard are here, and a stranger's never displace a listed domain's. */
  readonly #listedPlaces = new LRUCache<string, Place>({ max: PEER_LIMITS.ordinaryHops });
  readonly #otherPlaces = new LRUCache<string, Place>({ max: PEER_LIMITS.ordinaryHops });

  /** `ca` is trusted beside the public ones, for the domains that are listed by name. */
  constructor(
    settings: Config['ordinary'],
    quotas: Quotas,
    ca?: string,
    dns = resolverAt(settings.resolvers),
  ) {
    this.#settings = settings;
    this.#quotas = quotas;
    this.#ca = ca ? [ca, ...rootCertificates] : undefined;
    this.#dns = dns;
  }

  takesCallsFrom(domain: string): boolean {
    return this.#settings.accept.some((allowed) => allowed === ANY || allowed === domain);
  }

  /** Under "*" nothing says which kind a domain is, so only the person's choice can: there is no fallback. */
  serves(domain: string, consent: Consent | undefined): boolean {
    if (!consent) return false;
    return this.#isListed(domain) || (consent === 'chosen' && this.#settings.call.includes(ANY));
  }

  /** The hop names the domain, not its server, because the certificate must (RFC 5922 section 7.3). */
  async route(domain: string, asker: Asker): Promise<string | undefined> {
    if (!this.#isListed(domain)) {
      if (!isPublicName(domain) || !(await this.#quotas.take('lookups', asker))) return undefined;
    }
    const location = await this.#locate(domain);
    const port = location?.servers[0]?.port;
    return port ? formatHop({ transport: location.transport, host: domain, port }) : undefined;
  }

  /** Also for a call whose connection has closed, and whose Record-Route names one of a domain's servers. */
  async dial(hop: Hop, { listedOnly = false } = {}): Promise<Place | undefined> {
    const uri = formatHop(hop);
    if (!this.#listedPlaces.has(uri)) {
      await Promise.all(this.#settings.call.map((domain) => domain !== ANY && this.#locate(domain)));
    }
    return this.#listedPlaces.get(uri) ?? (listedOnly ? undefined : this.#otherPlaces.get(uri));
  }

  #isListed(domain: string): boolean {
    return this.#settings.call.includes(domain);
  }

  #locate(domain: string): Promise<Location | undefined> {
    const known = this.#locations.get(domain);
    if (known) return known;
    const { transports, permitted_addresses: ranges } = this.#settings;
    const listed = this.#isListed(domain);
    const isInside = inAnyOf(listed ? ranges : []);
    const permitted = (address: string) => isPublicAddress(address) || isInside(address);
    const location = locate(this.#dns, domain, transports, permitted).then(
      (found) => this.#permit(domain, found, listed),
      // Its error would name what somebody dialled.
      () => void this.#locations.delete(domain),
    );
    // For any other domain, a quick answer would show that somebody else has called it.
    if (listed) this.#locations.set(domain, location);
    return location;
  }

  #permit(domain: string, location: Location, listed: boolean): Location {
    const { transport, servers } = location;
    const ca = listed ? this.#ca : undefined;
    const places = listed ? this.#listedPlaces : this.#otherPlaces;
    const permit = (host: string, place: Place & { port: number }) =>
      places.set(formatHop({ transport, host, port: place.port }), place);
    for (const { name, address, port } of servers) {
      permit(address, { address, port, ca });
      // A stranger's records must not say where another domain's name leads.
      if (listed || name.endsWith(`.${domain}`)) permit(name, { address, port, ca });
    }
    const [first, ...others] = servers.map(({ address, port }) => ({ address, port }));
    if (first) permit(domain, { ...first, ca, others });
    return location;
  }
}
