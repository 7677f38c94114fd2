/** `Sotto-Origin`: a domain's signature on a request, which an untrusted proxy can neither make nor move. */
import { randomBytes } from 'node:crypto';
import { FlattenedSign, flattenedVerify } from 'jose';
import { now } from '../clock.ts';
import { sha256 } from '../hashes.ts';

export const ORIGIN_HEADER = 'Sotto-Origin';
const TYPE = 'sotto-origin';
/** How far the signer's clock may be from ours, either way. */
const MAX_SKEW_SECONDS = 300;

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

const payloadOf = ({ method, from, uri, body }: SignedParts) =>
  Buffer.from([method, from, uri, sha256(body)].join('\n'));

/** The payload is detached (RFC 7515 appendix F): the request already holds it. */
export async function signOrigin(parts: SignedParts, key: CryptoKey): Promise<string> {
  const header = { alg: 'EdDSA', typ: TYPE, iat: now(), jti: randomBytes(12).toString('base64url') };
  const jws = await new FlattenedSign(payloadOf(parts)).setProtectedHeader(header).sign(key);
  return `${jws.protected}..${jws.signature}`;
}

export async function verifyOrigin(
  value: string,
  parts: SignedParts,
  key: CryptoKey,
): Promise<Origin | undefined> {
  const [header = '', signature = ''] = value.split('..');
  const jws = { protected: header, payload: payloadOf(parts).toString('base64url'), signature };
  // Why a signature is bad makes no difference to the answer.
  const verified = await flattenedVerify(jws, key, { algorithms: ['EdDSA'] }).catch(() => undefined);
  const { typ, iat, jti } = verified?.protectedHeader ?? {};
  if (typ !== TYPE || typeof iat !== 'number' || typeof jti !== 'string') return undefined;
  return Math.abs(now() - iat) < MAX_SKEW_SECONDS
    ? { id: jti, signedAt: iat, expires: iat + MAX_SKEW_SECONDS }
    : undefined;
}
