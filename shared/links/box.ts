/** AES-256-GCM under a key that is derived for one purpose. Whatever does not open is a `LinkError`. */
import { type Bytes, fromUtf8, utf8 } from '../base/bytes.ts';
import { decrypt, encrypt, importAesKey } from '../base/cipher.ts';
import { hkdf } from '../base/hashes.ts';

/** The code names the item, never the reason. */
export class LinkError extends Error {
  readonly code: 'bad_card' | 'bad_roster' | 'bad_notice' | 'bad_join_request';

  constructor(code: LinkError['code']) {
    super(code);
    this.code = code;
  }
}

const keyFor = async (purpose: string, secret: Bytes) =>
  importAesKey(await hkdf(secret, new Uint8Array(), purpose, 32));

/** `text` is ASCII, and is padded with spaces to a multiple of `step`. */
export async function lock(purpose: string, secret: Bytes, text: string, step: number): Promise<string> {
  const padded = utf8(text.padEnd(Math.ceil(text.length / step) * step));
  return encrypt(await keyFor(purpose, secret), padded);
}

export async function unlock(purpose: string, secret: Bytes, box: string): Promise<string> {
  return fromUtf8(await decrypt(await keyFor(purpose, secret), box)).trimEnd();
}

export function reading<T>(code: LinkError['code'], step: () => Promise<T>): Promise<T> {
  return step().catch(() => Promise.reject(new LinkError(code)));
}
