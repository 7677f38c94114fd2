/**
 * SFrame (RFC 9605) with ChaCha20-Poly1305 (RFC 8439) and HKDF-SHA256. WebCrypto is not used: for a frame of speech,
 * calling it costs twice as much as this whole cipher, and its keys cannot be erased.
 */
import { chacha20poly1305 } from '@noble/ciphers/chacha.js';
import { type Bytes, concat, utf8, viewOf } from '../base/bytes.ts';
import { hkdf } from './kdf.ts';

/** From the range that section 8.1 leaves for private use. */
const SUITE = 0xf000;
const KEY_LENGTH = 32;
const NONCE_LENGTH = 12;
export const TAG_LENGTH = 16;

/** Section 4.3: a key ID of four bytes follows, and then a counter of four. Both are at least 2²⁴. */
const CONFIG = 0xbb;
const [KID_AT, COUNTER_AT] = [1, 5];
export const HEADER_LENGTH = 9;
export const FIRST_COUNTER = 2 ** 24;

const [KEY_LABEL, SALT_LABEL] = [utf8('SFrame 1.0 Secret key '), utf8('SFrame 1.0 Secret salt ')];

/** Not authenticated until the frame has been opened. */
export interface Header {
  kid: number;
  counter: number;
}

export function decodeHeader(frame: Uint8Array): Header | undefined {
  if (frame.length < HEADER_LENGTH + TAG_LENGTH || frame[0] !== CONFIG) return undefined;
  const view = viewOf(frame);
  return { kid: view.getUint32(KID_AT), counter: view.getUint32(COUNTER_AT) };
}

export interface FrameKey {
  kid: number;
  key: Bytes;
  salt: Bytes;
}

/** Section 4.4.2. */
export function deriveFrameKey(baseKey: Bytes, kid: number): FrameKey {
  const context = Uint8Array.of(0, 0, 0, 0, kid >>> 24, kid >>> 16, kid >>> 8, kid, SUITE >>> 8, SUITE);
  const expand = (label: Bytes, length: number) => hkdf(baseKey, undefined, concat(label, context), length);
  return { kid, key: expand(KEY_LABEL, KEY_LENGTH), salt: expand(SALT_LABEL, NONCE_LENGTH) };
}

function cipherFor({ key, salt }: FrameKey, frame: Bytes, metadata: Bytes | undefined) {
  const header = frame.subarray(0, HEADER_LENGTH);
  const nonce = salt.slice();
  for (let back = 1; back <= HEADER_LENGTH - COUNTER_AT; back++) {
    (nonce[NONCE_LENGTH - back] as number) ^= header[HEADER_LENGTH - back] as number;
  }
  return chacha20poly1305(key, nonce, metadata ? concat(header, metadata) : header);
}

/** Section 4.4.3. A counter must never be used twice with one key. */
export function sealFrame(key: FrameKey, counter: number, plaintext: Bytes, metadata?: Bytes): Bytes {
  const frame = new Uint8Array(HEADER_LENGTH + plaintext.length + TAG_LENGTH);
  const view = viewOf(frame);
  frame[0] = CONFIG;
  view.setUint32(KID_AT, key.kid);
  view.setUint32(COUNTER_AT, counter);
  cipherFor(key, frame, metadata).encrypt(plaintext, frame.subarray(HEADER_LENGTH));
  return frame;
}

/** Section 4.4.4. All failures look alike. */
export function openFrame(key: FrameKey, frame: Bytes, metadata?: Bytes): Bytes | undefined {
  try {
    return cipherFor(key, frame, metadata).decrypt(frame.subarray(HEADER_LENGTH));
  } catch {
    return undefined;
  }
}
