/**
 * Carries a channel's messages as padded records, under ChaCha20-Poly1305 (RFC 8439). It does not use WebCrypto, which
 * answers later: a page that is closing must still be able to hang up and sign out.
 */
import { chacha20poly1305 } from '@noble/ciphers/chacha.js';
import { type Bytes, concat, viewOf } from '../base/bytes.ts';
import { NONCE_LENGTH, TAG_LENGTH } from '../base/layout.ts';

const LARGEST = 16_384;
/** Every record has one of these sizes. The smallest holds little more than a keep-alive. */
export const RECORD_SIZES = [64, 1024, 4096, LARGEST];
/** Whether the message goes on in the next record (1), and how much of it is in this one (2). */
const HEAD_LENGTH = 3;
const OVERHEAD = HEAD_LENGTH + TAG_LENGTH;

/** One direction. The nonce counts its records, so none can be dropped, repeated or moved unnoticed. */
function ciphersOf(key: Bytes) {
  let count = 0n;
  return () => {
    const nonce = new Uint8Array(NONCE_LENGTH);
    viewOf(nonce).setBigUint64(NONCE_LENGTH - 8, count++);
    return chacha20poly1305(key, nonce);
  };
}

export class Records {
  /** Bytes of a message whose last record has not come. The receiver must limit them. */
  unfinished = 0;
  readonly #sending: ReturnType<typeof ciphersOf>;
  readonly #receiving: ReturnType<typeof ciphersOf>;
  #parts: Uint8Array[] = [];

  constructor(sendingKey: Bytes, receivingKey: Bytes) {
    this.#sending = ciphersOf(sendingKey);
    this.#receiving = ciphersOf(receivingKey);
  }

  /** The records must all be sent, in their order. */
  seal(message: Uint8Array): Bytes[] {
    const records: Bytes[] = [];
    let rest = message;
    do {
      const size = RECORD_SIZES.find((one) => one >= rest.length + OVERHEAD) ?? LARGEST;
      const part = rest.subarray(0, size - OVERHEAD);
      rest = rest.subarray(part.length);
      const plain = new Uint8Array(size - TAG_LENGTH);
      plain[0] = rest.length > 0 ? 1 : 0;
      viewOf(plain).setUint16(1, part.length);
      plain.set(part, HEAD_LENGTH);
      records.push(this.#sending().encrypt(plain) as Bytes);
    } while (rest.length > 0);
    return records;
  }

  /** Gives the message that this record ends, if it ends one. Once it has thrown, the channel must be closed. */
  open(record: Uint8Array): Bytes | undefined {
    if (!RECORD_SIZES.includes(record.length)) throw new RangeError('No record has that size');
    const plain = this.#receiving().decrypt(record);
    const [goesOn, length] = [plain[0] !== 0, viewOf(plain).getUint16(1)];
    // Only a full record may go on, so that `unfinished` also bounds the memory.
    if (
      goesOn ? length !== LARGEST - OVERHEAD || record.length !== LARGEST : length > record.length - OVERHEAD
    )
      throw new RangeError('The record is malformed');
    this.#parts.push(plain.subarray(HEAD_LENGTH, HEAD_LENGTH + length));
    this.unfinished = goesOn ? this.unfinished + length : 0;
    return goesOn ? undefined : concat(...this.#parts.splice(0));
  }
}
