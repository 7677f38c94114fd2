/** `Sotto-Origin`: a domain's signature on a request, which an untrusted proxy can neither make nor move. */

import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { PEER_LIMITS } from '../../../shared/base/limits.ts';
import { now } from '../../base/clock.ts';
import { signerOf, verifierOf } from '../../base/ed25519.ts';
import { sha256 } from '../../base/hashes.ts';

export const ORIGIN_HEADER = 'Sotto-Origin';
const TYPE = 'sotto-origin';

export interface SignedParts {
  method: string;
  /** As `sip:user@domain`, without a port or parameters, which proxies may change. */
  from: string;
  uri: string;
  body: string;
}

export interface Origin {
  /** Random, and good for one request. */
  id: string;
  signedAt: number;
  expires: number;
}

/** RFC 7515 section 4.1.11: no extension is understood, so none may be critical. */
const protectedHeader = z.object({
  alg: z.literal('EdDSA'),
  typ: z.literal(TYPE),
  iat: z.number(),
  jti: z.string(),
  crit: z.never().optional(),
});

const encode = (text: string) => Buffer.from(text).toString('base64url');

/** RFC 7515 section 5.1. */
const signingInput = (header: string, { method, from, uri, body }: SignedParts) =>
  Buffer.from(`${header}.${encode([method, from, uri, sha256(body)].join('\n'))}`);

/**
 * The payload is detached (RFC 7515 appendix F): the request already holds it. Every call between domains is
 * signed and verified in place, because jose's way through WebCrypto's thread pool costs more than Ed25519.
 */
export function signOrigin(parts: SignedParts, key: CryptoKey): string {
  const header = encode(JSON.stringify({ alg: 'EdDSA', typ: TYPE, iat: now(), jti: randomUUID() }));
  return `${header}..${signerOf(key).sign(signingInput(header, parts)).toString('base64url')}`;
}

/** `onSigned` hears the date of every genuine signature, also of one that is refused for that date. */
export function verifyOrigin(
  value: string,
  parts: SignedParts,
  key: CryptoKey,
  onSigned?: (date: number) => void,
): Origin | undefined {
  const [, header, signature] = /^([\w-]+)\.\.([\w-]{86})$/.exec(value) ?? [];
  if (!header || !signature) return undefined;
  if (!verifierOf(key).verify(signingInput(header, parts), Buffer.from(signature, 'base64url'))) {
    return undefined;
  }
  try {
    const { iat, jti } = protectedHeader.parse(JSON.parse(Buffer.from(header, 'base64url').toString()));
    onSigned?.(iat);
    return Math.abs(now() - iat) < PEER_LIMITS.clockSkewSeconds
      ? { id: jti, signedAt: iat, expires: iat + PEER_LIMITS.clockSkewSeconds }
      : undefined;
  } catch {
    // Why a signature is bad makes no difference to the answer.
    return undefined;
  }
}
