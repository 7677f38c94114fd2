import { hash, timingSafeEqual } from 'node:crypto';
import type { Algorithm, Hash } from '../../shared/sip/digest.ts';

export const sha256: Hash = (text) => hash('sha256', text);
export const md5: Hash = (text) => hash('md5', text);

export const HASHES: Record<Algorithm, Hash> = { 'SHA-256': sha256, MD5: md5 };

/** Compares secrets in a time that shows only whether their lengths differ. */
export function sameSecret(a: string, b: string): boolean {
  const [left, right] = [Buffer.from(a), Buffer.from(b)];
  return left.length === right.length && timingSafeEqual(left, right);
}
