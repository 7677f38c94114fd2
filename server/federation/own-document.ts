import { LOOKUP_VERSION } from '../../shared/call-keys/lookup.ts';
import { type DomainDocument, signDocument } from '../../shared/domain-document.ts';
import { now } from '../clock.ts';
import { sipsOf } from '../domain/config.ts';
import type { Domain } from '../domain/domain.ts';
import type { CurrentKeys, Keyring } from '../keys/keyring.ts';
import { formatHop } from './hop.ts';

export const DOCUMENT_SECONDS = 86_400;
const RENEW_SECONDS = 3600;

/** Gives the domain's current document. Each one promises that its keys will open IDs for a day. */
export function publishDocument(
  { config, keys }: Domain,
  keyring: Keyring,
  signingKey: CryptoKey,
  ca: string | undefined,
  exitsNow: () => Promise<string[]>,
): () => Promise<DomainDocument> {
  let current: { signedAt: number; state: string; document: Promise<DomainDocument> } | undefined;
  const sign = (expires: number, exits: string[], { sealing }: CurrentKeys) =>
    signDocument(
      {
        version: 1,
        domain: config.domain,
        keys: sealing.map(({ suite, id, publicKey }) => ({ suite, id, publicKey, notAfter: expires })),
        sip: formatHop({ transport: 'tls', ...sipsOf(config) }),
        signingKey: keys.signing.publicKey,
        ca,
        exits,
        lookup: LOOKUP_VERSION,
        ...(config.records.enabled && { recordDays: config.records.retention_days }),
        expires,
      },
      signingKey,
    );
  return async () => {
    const [exits, rotating] = await Promise.all([exitsNow(), keyring.current()]);
    const state = [rotating.number, ...exits].join();
    if (!current || Math.abs(now() - current.signedAt) >= RENEW_SECONDS || state !== current.state) {
      current = { signedAt: now(), state, document: sign(now() + DOCUMENT_SECONDS, exits, rotating) };
    }
    return current.document;
  };
}
