/** SFrame (RFC 9605) with the cipher suite AES_128_GCM_SHA256_128. */
import { type Bytes, concat, utf8, viewOf } from '../base/bytes.ts';
import { hkdf } from './kdf.ts';

/** Section 4.5. */
const SUITE = 0x0004;
const KEY_LENGTH = 16;
const NONCE_LENGTH = 12;
const COUNTER_AT = NONCE_LENGTH - 8;
export const TAG_LENGTH = 16;

/** Not authenticated until the frame has been opened. */
export interface Header {
  kid: bigint;
  counter: bigint;
  length: number;
}

/** Section 4.3: a value under 8 stands in its half of the first byte, and a larger one follows it. */
function encodeField(value: bigint): { bits: number; bytes: number[] } {
  if (value < 8n) return { bits: Number(value), bytes: [] };
  const bytes: number[] = [];
  for (let rest = value; rest > 0n; rest >>= 8n) bytes.unshift(Number(rest & 0xffn));
  return { bits: 8 | (bytes.length - 1), bytes };
}

export function encodeHeader(kid: bigint, counter: bigint): Bytes {
  const [k, c] = [encodeField(kid), encodeField(counter)];
  return Uint8Array.of((k.bits << 4) | c.bits, ...k.bytes, ...c.bytes);
}

export function decodeHeader(frame: Uint8Array): Header | undefined {
  let length = 1;
  const field = (bits: number) => {
    if (bits < 8) return BigInt(bits);
    const start = length;
    length += bits - 7;
    return frame.subarray(start, length).reduce((value, byte) => (value << 8n) | BigInt(byte), 0n);
  };
  const config = frame[0] ?? 0;
  const [kid, counter] = [field(config >> 4), field(config & 15)];
  return length <= frame.length ? { kid, counter, length } : undefined;
}

export interface FrameKey {
  kid: bigint;
  key: CryptoKey;
  /** The nonce of the latest frame. WebCrypto copies it at once, and a new buffer costs more than the cipher. */
  nonce: DataView<ArrayBuffer>;
  /** The last eight bytes of the salt, which are all that a counter changes. */
  saltEnd: bigint;
}

/** Section 4.4.2. */
export async function deriveFrameKey(baseKey: Bytes, kid: bigint): Promise<FrameKey> {
  const context = new Uint8Array(10);
  viewOf(context).setBigUint64(0, kid);
  viewOf(context).setUint16(8, SUITE);
  const expand = (label: string, length: number) =>
    hkdf(baseKey, undefined, concat(utf8(`SFrame 1.0 Secret ${label} `), context), length);
  const [raw, salt] = [expand('key', KEY_LENGTH), expand('salt', NONCE_LENGTH)];
  const key = await crypto.subtle.importKey('raw', raw, 'AES-GCM', false, ['encrypt', 'decrypt']);
  raw.fill(0);
  const nonce = new DataView(salt.buffer, salt.byteOffset, NONCE_LENGTH);
  return { kid, key, nonce, saltEnd: nonce.getBigUint64(COUNTER_AT) };
}

function parameters({ nonce, saltEnd }: FrameKey, counter: bigint, header: Bytes, metadata?: Bytes) {
  nonce.setBigUint64(COUNTER_AT, saltEnd ^ counter);
  return { name: 'AES-GCM', iv: nonce, additionalData: metadata ? concat(header, metadata) : header };
}

/** Section 4.4.3. A counter must never be used twice with one key. */
export async function sealFrame(
  key: FrameKey,
  counter: bigint,
  plaintext: Bytes,
  metadata?: Bytes,
): Promise<Bytes> {
  const header = encodeHeader(key.kid, counter);
  const sealed = await crypto.subtle.encrypt(parameters(key, counter, header, metadata), key.key, plaintext);
  return concat(header, new Uint8Array(sealed));
}

/** Section 4.4.4. All failures look alike. */
export function openFrame(
  key: FrameKey,
  { counter, length }: Header,
  frame: Bytes,
  metadata?: Bytes,
): Promise<Bytes | undefined> {
  const algorithm = parameters(key, counter, frame.subarray(0, length), metadata);
  return crypto.subtle.decrypt(algorithm, key.key, frame.subarray(length)).then(
    (plaintext) => new Uint8Array(plaintext),
    () => undefined,
  );
}
