import { hkdf as nobleHkdf } from '@noble/hashes/hkdf.js';
import { sha256 } from '@noble/hashes/sha2.js';
import type { Bytes } from '../base/bytes.ts';

/**
 * HKDF-SHA256 (RFC 5869), without WebCrypto. There each of the many derivations a second would cost two
 * round trips to another thread, and leave a copy of its secret that cannot be erased.
 */
export const hkdf = (secret: Bytes, salt: Bytes | undefined, info: Bytes, length: number): Bytes =>
  nobleHkdf(sha256, secret, salt, info, length) as Bytes;
