import { hkdfSync } from 'node:crypto';
import { fromUtf8, utf8 } from '../../../shared/base/bytes.ts';
import { decrypt, encrypt, importAesKey } from '../../../shared/base/cipher.ts';

/** Encrypts text under a key that is derived from `secret` for one purpose. `unwrap` rejects what it did not make. */
export function wrapping(secret: string | Buffer, purpose: string) {
  const key = () => importAesKey(new Uint8Array(hkdfSync('sha256', secret, '', purpose, 32)));
  return {
    wrap: async (text: string) => encrypt(await key(), utf8(text)),
    unwrap: async (wrapped: string) => fromUtf8(await decrypt(await key(), wrapped)),
  };
}
