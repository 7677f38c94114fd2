/** The cipher of in-call messages: a key for each, along a hash chain that starts at K0. */

import { type Bytes, fromUtf8, utf8 } from '../base/bytes.ts';
import { importAesKey } from '../base/cipher.ts';
import { KEY_LENGTH, NONCE_LENGTH, pack, padded, split, TAG_LENGTH, unpack } from '../base/layout.ts';
import type { Role } from '../boat/chain.ts';
import { hkdf } from '../boat/kdf.ts';
import { orRefuse } from './errors.ts';

/** The first fits one packet, and holds all but long texts. The last holds any text, however it is escaped. */
const PADDED_LENGTHS = [768, 3072, 6144];

const SALT = utf8('sotto messages v1');
/** Of the version byte, and the tag. */
const OVERHEAD = 1 + TAG_LENGTH;

/**
 * One direction of a reliable, ordered channel. Each call takes the next key at once, awaited or not, so a
 * message that is replayed, reflected or follows a gap does not open.
 */
export class MessageChain {
  #link: Bytes;

  constructor(k0: Bytes, speaker: Role) {
    this.#link = hkdf(k0, SALT, utf8(speaker), KEY_LENGTH);
  }

  async seal(json: string): Promise<string> {
    return pack(await this.#next('encrypt', padded(json, PADDED_LENGTHS)));
  }

  /** The JSON comes with its padding, which is white space. */
  open(sealed: string): Promise<string> {
    return orRefuse('bad_message', async () => {
      const length = Math.floor((sealed.length * 3) / 4) - OVERHEAD;
      if (!PADDED_LENGTHS.includes(length)) throw new RangeError('The message is not padded');
      const [ciphertext] = unpack(sealed, length + TAG_LENGTH);
      return fromUtf8(await this.#next('decrypt', ciphertext));
    });
  }

  erase(): void {
    this.#link.fill(0);
  }

  async #next(operation: 'encrypt' | 'decrypt', data: Bytes): Promise<Bytes> {
    const output = hkdf(this.#link, SALT, utf8('next'), 2 * KEY_LENGTH + NONCE_LENGTH);
    const [link, raw, iv] = split(output, KEY_LENGTH, KEY_LENGTH, NONCE_LENGTH);
    this.erase();
    this.#link = link;
    const key = await importAesKey(raw);
    for (const secret of [output, raw]) secret.fill(0);
    return new Uint8Array(await crypto.subtle[operation]({ name: 'AES-GCM', iv }, key, data));
  }
}
