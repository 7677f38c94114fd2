/** AES-GCM under a key that is used more than once: `pack(nonce, ciphertext and tag)`, with a random nonce. */
import { type Bytes, randomBytes } from './bytes.ts';
import { NONCE_LENGTH, pack, unpackWithRest } from './layout.ts';

const NOTHING = new Uint8Array();

/** The key can be stored, but not read out. */
export const importAesKey = (secret: Bytes): Promise<CryptoKey> =>
  crypto.subtle.importKey('raw', secret, 'AES-GCM', false, ['encrypt', 'decrypt']);

export async function encrypt(key: CryptoKey, plaintext: Bytes, additionalData = NOTHING): Promise<string> {
  const params = { name: 'AES-GCM', iv: randomBytes(NONCE_LENGTH), additionalData };
  return pack(params.iv, new Uint8Array(await crypto.subtle.encrypt(params, key, plaintext)));
}

export async function decrypt(key: CryptoKey, packed: string, additionalData = NOTHING): Promise<Bytes> {
  const [iv, sealed] = unpackWithRest(packed, NONCE_LENGTH);
  return new Uint8Array(await crypto.subtle.decrypt({ name: 'AES-GCM', iv, additionalData }, key, sealed));
}
