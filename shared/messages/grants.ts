/**
 * How a mailbox's secrets reach its readers. An owner signs them, and they are sealed to each reader's X-Wing key.
 * They are not in a line's roster, because its grants use X25519 alone.
 */
import * as z from 'zod/mini';
import { fromBase64url, fromUtf8, utf8 } from '../base/bytes.ts';
import { hkdf } from '../base/hashes.ts';
import { KEY_LENGTH, pack, unpackWithRest } from '../base/layout.ts';
import { MESSAGE_LIMITS } from '../base/limits.ts';
import { importVerifyingKey, signJson, verifyJson } from '../base/signatures.ts';
import { type AccountKeys, type PublicKeys, signingKeyOf } from '../call-keys/account-keys.ts';
import { PUBLISHED_WEEKS } from './api.ts';
import { type HybridPair, hybridPairOf, sealTo } from './hybrid.ts';
import { type Secrets, secretAt, secrets } from './secrets.ts';
import { signWeeklyKey } from './weekly-key.ts';

const READER_KEY = 'sotto reader key v1';
const SECRETS = 'sotto mailbox secrets v1';
const GRANT = 'sotto mailbox grant v1';

const pairFrom = async (secret: string, purpose: string) =>
  hybridPairOf(await hkdf(fromBase64url(secret), new Uint8Array(), purpose, KEY_LENGTH));

export const weeklyPairOf = (secret: string): Promise<HybridPair> => pairFrom(secret, 'sotto weekly pair v1');

/**
 * It comes from the seed of the account's Ed25519 key. Whoever breaks that curve learns only half of a hash of the
 * seed (RFC 8032 section 5.1.5).
 */
export const readerPairOf = (account: AccountKeys): Promise<HybridPair> =>
  pairFrom(account.private.signing, READER_KEY);

export const signReaderKey = async ({ publicKey }: HybridPair, account: AccountKeys): Promise<string> =>
  signJson(READER_KEY, { publicKey }, await signingKeyOf(account));

/** `keys` are those that the roster has for this reader. */
export async function openReaderKey(signed: string, keys: PublicKeys): Promise<string> {
  const opened = await verifyJson(READER_KEY, signed, await importVerifyingKey(keys.signing));
  return z.object({ publicKey: z.string() }).parse(opened).publicKey;
}

/** Signs the secrets, and the public keys from their week on. `owner` has the keys of the link or the line. */
export async function publish(contents: Secrets, owner: AccountKeys) {
  const signingKey = await signingKeyOf(owner);
  const keys: string[] = [];
  for (let { week } = contents; week < contents.week + PUBLISHED_WEEKS; week++) {
    const { publicKey } = await weeklyPairOf(secretAt(contents, week));
    const isDated = week < contents.week + MESSAGE_LIMITS.datedWeeks;
    keys.push(await signWeeklyKey({ key: publicKey, week, card: contents.card, isDated }, signingKey));
  }
  return { keys, signed: await signJson(SECRETS, contents, signingKey) };
}

export const sealGrant = async (signed: string, readerKey: string): Promise<string> =>
  pack(await sealTo(readerKey, GRANT, utf8(signed)));

/** With `signed`, any reader can make a grant for another. */
export async function openGrant(grant: string, reader: HybridPair, pin: string) {
  const signed = fromUtf8(await reader.open(GRANT, unpackWithRest(grant)[0]));
  return { signed, secrets: secrets.parse(await verifyJson(SECRETS, signed, await importVerifyingKey(pin))) };
}
