import { readDomain } from '../../../shared/base/address.ts';
import { DOCUMENT_PATH } from '../../../shared/federation/domain-document.ts';
import { certificatesIn } from '../../base/certificates/pem.ts';
import { OperatorError } from '../../base/errors.ts';
import { hostOfUrl, isLoopbackHost } from '../../base/network/address-guard.ts';
import { formatHop, readHop } from '../../sip/protocol/hop.ts';
import { compileLookup } from '../../storage/sql/lookup.ts';
import type { Database, Tables } from '../../storage/sql/schema.ts';

export type Peer = Tables['peers'];

export interface PeerOptions {
  /** The base URL under which the domain's document is. */
  url: string;
  /** The next hop to it, if that is not the SIP address in its document. */
  via?: string | undefined;
  /** Its private CA, in PEM. It is trusted for the next hop too. */
  ca?: string | undefined;
}

/** The domains that the operator has told this one how to reach. Any other is looked for in public DNS. */
export class Peers {
  readonly #db: Database;
  readonly #home: string;
  readonly #byDomain: (domain: string) => Promise<Peer[]>;

  constructor(db: Database, home: string) {
    this.#db = db;
    this.#home = home;
    this.#byDomain = compileLookup(db, (domain) =>
      db.selectFrom('peers').selectAll().where('domain', '=', domain),
    );
  }

  /** Replaces what was known of the domain. */
  async add(name: string, { url, via, ca }: PeerOptions): Promise<Peer> {
    const domain = readDomain(name);
    if (!domain || domain === this.#home) {
      throw new OperatorError(
        "A peer is named by its domain, which is not this server's own. Give one such as example.org.",
      );
    }
    const peer = {
      domain,
      url: baseUrl(url),
      via: via === undefined ? null : nextHop(via),
      ca: ca === undefined ? null : authority(ca),
    };
    await this.#db
      .insertInto('peers')
      .values(peer)
      .onConflict((conflict) => conflict.column('domain').doUpdateSet(peer))
      .execute();
    return peer;
  }

  async get(domain: string): Promise<Peer | undefined> {
    return (await this.#byDomain(domain))[0];
  }

  all(): Promise<Peer[]> {
    return this.#db.selectFrom('peers').selectAll().execute();
  }
}

export function baseUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'https:' && !(url?.protocol === 'http:' && isLoopbackHost(hostOfUrl(url)))) {
    throw new OperatorError('--url must begin with https://, or with http:// for a loopback address.');
  }
  return (url.origin + url.pathname).replace(DOCUMENT_PATH, '').replace(/(?<!\/)\/+$/, '');
}

function nextHop(text: string): string {
  const hop = readHop(text);
  if (!hop)
    throw new OperatorError('--via must be a SIP URI, such as "sip:proxy.example.org:5061;transport=tls".');
  return formatHop(hop);
}

function authority(pem: string): string {
  try {
    return certificatesIn(pem).join('');
  } catch {
    throw new OperatorError(
      "--ca must be whole certificates in PEM, such as ca.crt in the peer's data folder.",
    );
  }
}
