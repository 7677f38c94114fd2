/** The bytes of a sealed ID, version 1. `docs/protocol.md` is the specification. */

import { isUser } from '../base/address.ts';
import {
  type Bytes,
  base64url,
  concat,
  equalBytes,
  fromBase64url,
  fromUtf8,
  utf8,
  viewOf,
} from '../base/bytes.ts';
import { ACCOUNT_LIMITS } from '../base/limits.ts';

export type Suite = 'rsa' | 'ecies' | 'aes';

/** How far ahead a sender sets the expiry, in seconds. */
export const LIFETIME = 300;
/** An expiry further ahead than this is refused, which bounds the replay memory. */
export const MAX_LIFETIME = 600;

export const BINDING_LENGTH = 16;
export const ENC_LENGTH = 32;
export const TICKET_LENGTH = 32;
export const NONCE_LENGTH = 12;
const TAG_LENGTH = 16;
const HEADER_LENGTH = 3;

const EXPIRES_AT = 1;
const BINDING_AT = EXPIRES_AT + 4;
const LENGTH_AT = BINDING_AT + BINDING_LENGTH;
const USER_AT = LENGTH_AT + 1;
const PLAINTEXT_LENGTH = USER_AT + ACCOUNT_LIMITS.userLength;

/** "This is me" and "I want to reach". Without the distinction, anyone could dial a caller's pseudonym. */
const PURPOSE = { self: 1, target: 2 };

const SUITES: Record<Suite, { byte: number; bodyLength: number }> = {
  rsa: { byte: 1, bodyLength: 256 },
  ecies: { byte: 2, bodyLength: ENC_LENGTH + PLAINTEXT_LENGTH + TAG_LENGTH },
  aes: { byte: 3, bodyLength: TICKET_LENGTH + NONCE_LENGTH + PLAINTEXT_LENGTH + TAG_LENGTH },
};
const SUITE_OF_BYTE = new Map(Object.entries(SUITES).map(([suite, { byte }]) => [byte, suite as Suite]));
const SUITE_OF_LENGTH = new Map(
  Object.entries(SUITES).map(([suite, { bodyLength }]) => [
    '~'.length + Math.ceil(((HEADER_LENGTH + bodyLength) * 4) / 3),
    suite as Suite,
  ]),
);

/** A sealed ID taken apart. Nothing in it is authenticated yet. */
export interface Envelope {
  suite: Suite;
  keyId: number;
  header: Bytes;
  body: Bytes;
}

export interface Claim {
  user: string;
  /** Unix seconds, by the sender's home's clock. */
  expires: number;
  /** Ties a target to one request. A claim without it says "this is me". */
  binding?: Uint8Array | undefined;
}

export const isSealed = (userPart: string): boolean => userPart.startsWith('~');

/** The only suite that a user part could open under, told from its length. It says nothing of whether it will. */
export const suiteOf = (userPart: string): Suite | undefined =>
  isSealed(userPart) ? SUITE_OF_LENGTH.get(userPart.length) : undefined;

export const contextOf = (domain: string): Bytes => utf8(`sotto id v1\0${domain}`);

/** What is hashed to bind a target to its request. */
export const bindingInput = (method: string, body: string): Bytes => utf8(`${method}\0${body}`);

export const encodeHeader = (suite: Suite, keyId: number): Bytes =>
  Uint8Array.of(SUITES[suite].byte, keyId >> 8, keyId);

export const encodeEnvelope = (header: Bytes, ...body: Uint8Array[]): string =>
  `~${base64url(concat(header, ...body))}`;

export function decodeEnvelope(userPart: string): Envelope | undefined {
  if (!isSealed(userPart)) return undefined;
  let bytes: Bytes;
  try {
    bytes = fromBase64url(userPart.slice(1));
  } catch {
    return undefined;
  }
  const suite = SUITE_OF_BYTE.get(bytes[0] ?? 0);
  if (!suite || bytes.length !== HEADER_LENGTH + SUITES[suite].bodyLength) return undefined;
  return {
    suite,
    keyId: viewOf(bytes).getUint16(1),
    header: bytes.subarray(0, HEADER_LENGTH),
    body: bytes.subarray(HEADER_LENGTH),
  };
}

export function encodeClaim({ user, expires, binding }: Claim): Bytes {
  if (!isUser(user)) throw new RangeError('Only a valid user ID can be sealed');
  const plaintext = new Uint8Array(PLAINTEXT_LENGTH);
  plaintext[0] = binding ? PURPOSE.target : PURPOSE.self;
  viewOf(plaintext).setUint32(EXPIRES_AT, expires);
  if (binding) plaintext.set(binding, BINDING_AT);
  plaintext[LENGTH_AT] = user.length;
  plaintext.set(utf8(user), USER_AT);
  return plaintext;
}

/** Accepts only the exact bytes that a sender would have made for this place and time. */
export function decodeClaim(plaintext: Uint8Array, now: number, binding?: Uint8Array): Claim | undefined {
  if (plaintext.length !== PLAINTEXT_LENGTH) return undefined;
  const view = viewOf(plaintext);
  const expires = view.getUint32(EXPIRES_AT);
  const user = fromUtf8(plaintext.subarray(USER_AT, USER_AT + view.getUint8(LENGTH_AT)));
  if (!isUser(user) || expires <= now || expires > now + MAX_LIFETIME) return undefined;
  const claim = { user, expires, binding };
  return equalBytes(encodeClaim(claim), plaintext) ? claim : undefined;
}
