import { type Bytes, concat, fromBase64url, randomBytes } from '../base/bytes.ts';
import { hkdf, sha256 } from '../base/hashes.ts';
import { hpke } from '../base/hpke.ts';
import {
  BINDING_LENGTH,
  bindingInput,
  type Claim,
  contextOf,
  encodeClaim,
  encodeEnvelope,
  encodeHeader,
  NONCE_LENGTH,
} from './format.ts';

export const RSA_OAEP = { name: 'RSA-OAEP', hash: 'SHA-256' };

/** An entry of a domain document: raw X25519 for `ecies`, SPKI for `rsa`, in base64url. */
export interface PublicKey {
  suite: 'ecies' | 'rsa';
  id: number;
  publicKey: string;
}

export interface TicketKey {
  suite: 'aes';
  id: number;
  /** In base64url, as the home handed it out. It is good for one request. */
  ticket: string;
  /** The 32 bytes of SHA-256("user:realm:password"). */
  secret: Bytes;
}

export type SealingKey = PublicKey | TicketKey;

/** The binding of a target to the request that carries it. */
export async function bindingOf(method: string, body: string): Promise<Bytes> {
  if (!body) throw new RangeError('A target can only be bound to a request with a body');
  return (await sha256(bindingInput(method, body))).subarray(0, BINDING_LENGTH);
}

export async function deriveTicketKey(secret: Bytes, ticket: Bytes, context: Bytes): Promise<CryptoKey> {
  const key = await hkdf(secret, ticket, context, 16);
  return crypto.subtle.importKey('raw', key, 'AES-GCM', false, ['encrypt', 'decrypt']);
}

/** Makes a URI's user part that only `domain` can read. No two results are alike. */
export async function seal(claim: Claim, domain: string, key: SealingKey): Promise<string> {
  const plaintext = encodeClaim(claim);
  const header = encodeHeader(key.suite, key.id);
  const context = contextOf(domain);
  switch (key.suite) {
    case 'rsa': {
      const spki = fromBase64url(key.publicKey);
      const publicKey = await crypto.subtle.importKey('spki', spki, RSA_OAEP, false, ['encrypt']);
      const params = { ...RSA_OAEP, label: concat(context, header) };
      return encodeEnvelope(
        header,
        new Uint8Array(await crypto.subtle.encrypt(params, publicKey, plaintext)),
      );
    }
    case 'ecies': {
      const publicKey = await hpke.DeserializePublicKey(fromBase64url(key.publicKey));
      const sealed = await hpke.Seal(publicKey, plaintext, { info: context, aad: header });
      return encodeEnvelope(header, sealed.encapsulatedSecret, sealed.ciphertext);
    }
    case 'aes': {
      const ticket = fromBase64url(key.ticket);
      const params = {
        name: 'AES-GCM',
        iv: randomBytes(NONCE_LENGTH),
        additionalData: concat(context, header),
      };
      const aesKey = await deriveTicketKey(key.secret, ticket, context);
      const ciphertext = await crypto.subtle.encrypt(params, aesKey, plaintext);
      return encodeEnvelope(header, ticket, params.iv, new Uint8Array(ciphertext));
    }
  }
}
