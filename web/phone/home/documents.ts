import type { Issuer } from '../../../shared/call-keys/certificate.ts';
import { type DomainDocument, verifyDocument } from '../../../shared/federation/domain-document.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import { DomainKeyChanged, Failure } from '../../base/failure.ts';
import type { Home, Keyring } from './home.ts';

const pinOf = ({ domains }: VaultContents, domain: string) => new Map(domains).get(domain);

/** Pins a domain's key, unless it has one. */
export function pinDomain(vault: VaultContents, { domain, signingKey }: Issuer): void {
  if (!pinOf(vault, domain)) vault.domains.push([domain, signingKey]);
}

export function repinDomain(vault: VaultContents, { domain, signingKey }: Issuer): void {
  vault.domains = [...new Map(vault.domains).set(domain, signingKey)];
}

/** Domains' documents, fetched through the home and held against the account's pins. */
export class Documents {
  readonly #home: Home;
  readonly #keyring: Keyring;

  constructor(home: Home, keyring: Keyring) {
    this.#home = home;
    this.#keyring = keyring;
  }

  /** For a domain that the person chose to deal with: its first key is pinned. */
  async pinned(domain: string, now: number): Promise<DomainDocument> {
    const document = await this.#fetch(domain, now);
    const known = await this.#keyring.read();
    return agreeing(document, pinOf(known, domain) ? known : await this.#keyring.pin({ issuer: document }));
  }

  /** For a domain that rings. It pins nothing, or strangers could fill the vault. */
  async checked(domain: string, now: number): Promise<DomainDocument> {
    return agreeing(await this.#fetch(domain, now), await this.#keyring.read());
  }

  async #fetch(domain: string, now: number): Promise<DomainDocument> {
    return verifyDocument(await this.#home.document(domain), domain, now).catch((cause) => {
      throw new Failure('document_invalid', { cause });
    });
  }
}

function agreeing(document: DomainDocument, vault: VaultContents): DomainDocument {
  const { domain, signingKey } = document;
  if ((pinOf(vault, domain) ?? signingKey) !== signingKey) throw new DomainKeyChanged(domain, signingKey);
  return document;
}
