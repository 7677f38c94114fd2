import { LOOKUP_VERSION } from '../../../shared/call-keys/lookup.ts';
import { type DomainDocument, signDocument } from '../../../shared/federation/domain-document.ts';
import { now } from '../../base/clock.ts';
import { sipsOf } from '../../base/config/config.ts';
import { formatHop } from '../../sip/protocol/hop.ts';
import type { DataFolder } from '../keys/data-folder.ts';
import { DOCUMENT_SECONDS } from '../keys/generations.ts';
import type { CurrentKeys, Keyring } from '../keys/keyring.ts';

const RENEW_SECONDS = 3600;

/** Gives the domain's current document. Each one promises that its keys will open IDs for a day. */
export function publishDocument(
  { config, keys }: DataFolder,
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
