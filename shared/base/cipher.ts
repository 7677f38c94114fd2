/** AES-GCM under a key that is used more than once: a random nonce, and then the ciphertext and tag. */
import { type Bytes, concat, randomBytes } from './bytes.ts';
import { NONCE_LENGTH, pack, unpackWithRest } from './layout.ts';

const NOTHING = new Uint8Array();

/** Only a key that a browser stores encrypted needs to be `extractable`. */
export const importAesKey = (secret: Bytes, extractable = false): Promise<CryptoKey> =>
  crypto.subtle.importKey('raw', secret, 'AES-GCM', extractable, ['encrypt', 'decrypt']);

export async function encryptBytes(
  key: CryptoKey,
  plaintext: Bytes,
  additionalData = NOTHING,
): Promise<Bytes> {
  const params = { name: 'AES-GCM', iv: randomBytes(NONCE_LENGTH), additionalData };
  return concat(params.iv, new Uint8Array(await crypto.subtle.encrypt(params, key, plaintext)));
}

export async function decryptBytes(key: CryptoKey, sealed: Bytes, additionalData = NOTHING): Promise<Bytes> {
  const params = { name: 'AES-GCM', iv: sealed.subarray(0, NONCE_LENGTH), additionalData };
  return new Uint8Array(await crypto.subtle.decrypt(params, key, sealed.subarray(NONCE_LENGTH)));
}

/** The same as text, with a version. */
export const encrypt = async (key: CryptoKey, plaintext: Bytes, additionalData = NOTHING): Promise<string> =>
  pack(await encryptBytes(key, plaintext, additionalData));

export const decrypt = async (key: CryptoKey, packed: string, additionalData = NOTHING): Promise<Bytes> =>
  decryptBytes(key, unpackWithRest(packed)[0], additionalData);
