import { randomFillSync } from 'node:crypto';

const TOKEN_BYTES = 12;
const pool = Buffer.alloc(TOKEN_BYTES * 512);
let used = pool.length;

/** 96 random bits for a tag or Call-ID (RFC 3261 §19.3). One call to the CSPRNG serves many. */
export function randomToken(): string {
  if (used === pool.length) {
    randomFillSync(pool);
    used = 0;
  }
  used += TOKEN_BYTES;
  return pool.toString('base64url', used - TOKEN_BYTES, used);
}

/** RFC 3261 §8.1.1.7. */
export function randomBranch(): string {
  return `z9hG4bK${randomToken()}`;
}
