/** AES-256-GCM under a key that is derived for one purpose. Whatever does not open is a `LinkError`. */
import { type Bytes, fromBase64url, randomBytes, utf8 } from '../bytes.ts';
import { NONCE_LENGTH, pack, unpack } from '../call-keys/layout.ts';
import { hkdf } from '../hashes.ts';

/** The code names the item, never the reason. */
export class LinkError extends Error {
  readonly code: 'bad_card' | 'bad_roster' | 'bad_notice';

  constructor(code: LinkError['code']) {
    super(code);
    this.code = code;
  }
}

async function keyFor(purpose: string, secret: Bytes): Promise<CryptoKey> {
  const key = await hkdf(secret, new Uint8Array(), purpose, 32);
  return crypto.subtle.importKey('raw', key, 'AES-GCM', false, ['encrypt', 'decrypt']);
}

/** `text` is ASCII, and is padded with spaces to a multiple of `step`. */
export async function lock(purpose: string, secret: Bytes, text: string, step: number): Promise<string> {
  const padded = utf8(text.padEnd(Math.ceil(text.length / step) * step));
  const params = { name: 'AES-GCM', iv: randomBytes(NONCE_LENGTH) };
  const sealed = await crypto.subtle.encrypt(params, await keyFor(purpose, secret), padded);
  return pack(params.iv, new Uint8Array(sealed));
}

export async function unlock(purpose: string, secret: Bytes, box: string): Promise<string> {
  const [iv, sealed] = unpack(box, NONCE_LENGTH, fromBase64url(box).length - 1 - NONCE_LENGTH);
  const padded = await crypto.subtle.decrypt({ name: 'AES-GCM', iv }, await keyFor(purpose, secret), sealed);
  return new TextDecoder().decode(padded).trimEnd();
}

export function reading<T>(code: LinkError['code'], step: () => Promise<T>): Promise<T> {
  return step().catch(() => Promise.reject(new LinkError(code)));
}
