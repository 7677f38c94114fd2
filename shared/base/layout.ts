/** Every sealed value is a version byte and its fields. They are fixed or padded, so that its length says nothing. */
import { type Bytes, base64url, concat, fromBase64url, utf8 } from './bytes.ts';

const VERSION = 1;

/** An X25519 or Ed25519 public key, HPKE's `enc`, a SHA-256 hash, or a secret. */
export const KEY_LENGTH = 32;
/** RFC 8032 section 5.1.6. */
export const SIGNATURE_LENGTH = 64;
/** Of AES-GCM (RFC 9180 section 7.3). */
export const TAG_LENGTH = 16;
export const NONCE_LENGTH = 12;

type Fields<Lengths> = { [Index in keyof Lengths]: Bytes };

/** Throws unless the lengths add up exactly. */
export function split<const Lengths extends number[]>(
  bytes: Uint8Array,
  ...lengths: Lengths
): Fields<Lengths> {
  let end = 0;
  const fields = lengths.map((length) => {
    end += length;
    return new Uint8Array(bytes.subarray(end - length, end));
  });
  if (end !== bytes.length) throw new RangeError('The value has the wrong length');
  return fields as Fields<Lengths>;
}

/** Pads a text with spaces, which JSON ignores, to the first of the lengths that holds it. */
export function padded(text: string, lengths: readonly number[]): Bytes {
  const bytes = utf8(text);
  const length = lengths.find((one) => one >= bytes.length);
  if (!length) throw new RangeError('The text is too long');
  const whole = new Uint8Array(length).fill(0x20);
  whole.set(bytes);
  return whole;
}

export const pack = (...fields: Uint8Array[]): string => base64url(concat(Uint8Array.of(VERSION), ...fields));

function bodyOf(text: string): Bytes {
  const bytes = fromBase64url(text);
  if (bytes[0] !== VERSION) throw new RangeError('The value is of another version');
  return bytes.subarray(1);
}

export const unpack = <const Lengths extends number[]>(text: string, ...lengths: Lengths): Fields<Lengths> =>
  split(bodyOf(text), ...lengths);

/** For a value whose last field takes what is left. */
export function unpackWithRest<const Lengths extends number[]>(
  text: string,
  ...lengths: Lengths
): Fields<[...Lengths, number]> {
  const body = bodyOf(text);
  const rest = lengths.reduce((left, length) => left - length, body.length);
  return split<[...Lengths, number]>(body, ...lengths, Math.max(0, rest));
}
