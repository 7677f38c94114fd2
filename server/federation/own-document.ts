import { type DomainDocument, signDocument } from '../../shared/domain-document.ts';
import { now } from '../clock.ts';
import { hostOf } from '../domain/config.ts';
import type { Domain } from '../domain/domain.ts';
import { formatHop } from './hop.ts';

const VALID_SECONDS = 86_400;
const RENEW_SECONDS = 3600;

/** Gives the domain's current document. Each one promises that its keys will open IDs for a day. */
export function publishDocument(
  { config, keys }: Domain,
  signingKey: CryptoKey,
  ca: string | undefined,
  exitsNow: () => Promise<string[]>,
): () => Promise<DomainDocument> {
  let current: { signedAt: number; exits: string[]; document: Promise<DomainDocument> } | undefined;
  const sign = (expires: number, exits: string[]) =>
    signDocument(
      {
        version: 1,
        domain: config.domain,
        keys: keys.sealing.map(({ suite, id, publicKey }) => ({ suite, id, publicKey, notAfter: expires })),
        sip: formatHop({ transport: 'tls', host: hostOf(config), port: config.ports.sips }),
        signingKey: keys.signing.publicKey,
        ca,
        exits,
        expires,
      },
      signingKey,
    );
  return async () => {
    const exits = await exitsNow();
    if (!current || now() >= current.signedAt + RENEW_SECONDS || exits.join() !== current.exits.join()) {
      current = { signedAt: now(), exits, document: sign(now() + VALID_SECONDS, exits) };
    }
    return current.document;
  };
}
