import { CompactSign, compactVerify } from 'jose';
import { fromBase64url, fromUtf8, utf8 } from './bytes.ts';

/** Imports a raw Ed25519 public key from base64url. */
export const importVerifyingKey = (key: string): Promise<CryptoKey> =>
  crypto.subtle.importKey('raw', fromBase64url(key), 'Ed25519', false, ['verify']);

/** Makes a compact JWS (RFC 7515). `type` keeps one kind of statement from passing as another. */
export const signJson = (type: string, value: object, key: CryptoKey): Promise<string> =>
  new CompactSign(utf8(JSON.stringify(value))).setProtectedHeader({ alg: 'EdDSA', typ: type }).sign(key);

/** Gives what was signed, or throws. */
export async function verifyJson(type: string, jws: string, key: CryptoKey): Promise<unknown> {
  const { payload, protectedHeader } = await compactVerify(jws, key, { algorithms: ['EdDSA'] });
  if (protectedHeader.typ !== type) throw new TypeError('The signature is of another type');
  return JSON.parse(fromUtf8(payload));
}
