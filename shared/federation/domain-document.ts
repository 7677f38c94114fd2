/** `/.well-known/sotto.json`: a domain's keys and SIP address, signed with its long-term key. */
import * as z from 'zod/mini';
import { importVerifyingKey, signJson, verifyJson } from '../base/signatures.ts';
import { LIFETIME } from '../sealed-id/format.ts';
import type { PublicKey } from '../sealed-id/seal.ts';

export const DOCUMENT_PATH = '/.well-known/sotto.json';
const TYPE = 'sotto-domain+json';

const statement = z.object({
  version: z.literal(1),
  domain: z.string(),
  /** A suite that this release does not know is passed over, not refused. */
  keys: z.array(
    z.object({
      suite: z.string(),
      id: z.int().check(z.gte(0), z.lte(0xffff)),
      publicKey: z.base64url(),
      notAfter: z.int(),
    }),
  ),
  /** Where other domains send requests. */
  sip: z.string(),
  /** Raw Ed25519, in base64url. */
  signingKey: z.base64url(),
  /** The private CA behind the domain's TLS certificate, in PEM. */
  ca: z.optional(z.string()),
  /** The addresses of the domain's exit relays. */
  exits: z.optional(z.array(z.union([z.ipv4(), z.ipv6()])).check(z.maxLength(32))),
  /** The version of the key lookup that the domain answers. */
  lookup: z.optional(z.int().check(z.gte(1))),
  /** For how many days the domain keeps a record of each call. Missing while call records are off. */
  recordDays: z.optional(z.int().check(z.gte(1))),
  expires: z.int(),
});
const signed = z.object({ signingKey: z.string(), signature: z.string() });

export type DomainStatement = z.infer<typeof statement>;
export type DomainDocument = DomainStatement & { signature: string };

export class DocumentError extends Error {
  readonly code: 'invalid' | 'wrong_domain' | 'expired';

  constructor(code: DocumentError['code']) {
    super(`The domain document is refused: ${code}`);
    this.code = code;
  }
}

export async function signDocument(fields: DomainStatement, key: CryptoKey): Promise<DomainDocument> {
  return { ...fields, signature: await signJson(TYPE, fields, key) };
}

/**
 * Gives the fields under the signature, never the readable copies beside it. The document signs itself:
 * that it is the domain's own follows from where it came from, or from a pinned `signingKey`.
 */
export async function verifyDocument(json: unknown, domain: string, now: number): Promise<DomainDocument> {
  let document: DomainDocument;
  try {
    const { signingKey, signature } = signed.parse(json);
    const fields = statement.parse(await verifyJson(TYPE, signature, await importVerifyingKey(signingKey)));
    if (fields.signingKey !== signingKey) throw new TypeError('The document names another key');
    document = { ...fields, signature };
  } catch {
    throw new DocumentError('invalid');
  }
  if (document.domain !== domain) throw new DocumentError('wrong_domain');
  if (document.expires <= now) throw new DocumentError('expired');
  return document;
}

/** The first key of a suite that will outlast an ID sealed now. */
export function sealingKeyOf(
  { keys }: DomainStatement,
  suite: PublicKey['suite'],
  now: number,
): PublicKey | undefined {
  const key = keys.find((candidate) => candidate.suite === suite && candidate.notAfter >= now + LIFETIME);
  return key && { suite, id: key.id, publicKey: key.publicKey };
}
