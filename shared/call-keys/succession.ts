/**
 * Shows those who pinned an earlier key of an account that its new keys are the same person's. Each earlier key signs
 * the new ones. The signatures are encrypted under the earlier public keys, so to anyone else they look like the random
 * bytes that an account without earlier keys has, or a decoy.
 */

import type { Address } from '../base/address.ts';
import { formatAddress } from '../base/address.ts';
import { type Bytes, base64url, concat, fromBase64url, randomBytes, utf8 } from '../base/bytes.ts';
import { hkdf } from '../base/hashes.ts';
import { KEY_LENGTH, SIGNATURE_LENGTH } from '../base/layout.ts';
import { ACCOUNT_LIMITS } from '../base/limits.ts';
import { importVerifyingKey } from '../base/signatures.ts';
import { type AccountKeys, type PublicKeys, signingKeyOf } from './account-keys.ts';

export const SUCCESSION_LENGTH = ACCOUNT_LIMITS.vouchingKeys * SIGNATURE_LENGTH;

interface Successor {
  address: Address;
  keys: PublicKeys;
}

const bytesOf = ({ sealing, signing }: PublicKeys) => concat(fromBase64url(sealing), fromBase64url(signing));

const statementOf = (earlier: PublicKeys, { address, keys }: Successor) =>
  concat(utf8(`sotto succession v1\0${formatAddress(address)}\0`), bytesOf(earlier), bytesOf(keys));

/** AES-CTR, which also decrypts. Each key is used for one signature. */
async function mask(earlier: PublicKeys, { keys }: Successor, bytes: Bytes): Promise<Bytes> {
  const secret = await hkdf(bytesOf(earlier), bytesOf(keys), 'sotto succession mask v1', KEY_LENGTH);
  const key = await crypto.subtle.importKey('raw', secret, 'AES-CTR', false, ['encrypt']);
  const params = { name: 'AES-CTR', counter: new Uint8Array(16), length: 64 };
  return new Uint8Array(await crypto.subtle.encrypt(params, key, bytes));
}

/** Keeps the first of a list, which may be in a printed contact link, and the latest. */
export const firstAndLatest = <T>(all: T[], most: number): T[] =>
  all.toSpliced(1, Math.max(0, all.length - most));

/** `earlier` has the oldest keys first. */
export async function signSuccession(earlier: AccountKeys[], successor: Successor): Promise<string> {
  const succession = randomBytes(SUCCESSION_LENGTH);
  for (const [place, keys] of firstAndLatest(earlier, ACCOUNT_LIMITS.vouchingKeys).entries()) {
    const statement = statementOf(keys.public, successor);
    const signature = await crypto.subtle.sign('Ed25519', await signingKeyOf(keys), statement);
    succession.set(await mask(keys.public, successor, new Uint8Array(signature)), place * SIGNATURE_LENGTH);
  }
  return base64url(succession);
}

export async function succeeds(
  earlier: PublicKeys,
  successor: Successor & { succession?: string | undefined },
): Promise<boolean> {
  try {
    const [all, key] = [fromBase64url(successor.succession ?? ''), await importVerifyingKey(earlier.signing)];
    for (let at = 0; at < Math.min(all.length, SUCCESSION_LENGTH); at += SIGNATURE_LENGTH) {
      const signature = await mask(earlier, successor, all.slice(at, at + SIGNATURE_LENGTH));
      if (await crypto.subtle.verify('Ed25519', key, signature, statementOf(earlier, successor))) return true;
    }
  } catch {
    // What is malformed proves nothing.
  }
  return false;
}
