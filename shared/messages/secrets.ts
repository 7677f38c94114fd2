/**
 * A mailbox has a secret for each week. They come from a chain of seeds, in which each is a hash of the one before.
 * So one seed gives this week and all later ones. Of earlier weeks, only the secrets that are still needed are kept.
 */
import { hkdf } from '@noble/hashes/hkdf.js';
import { sha256 } from '@noble/hashes/sha2.js';
import * as z from 'zod/mini';
import { type Bytes, base64url, fromBase64url, randomBytes, utf8 } from '../base/bytes.ts';
import { KEY_LENGTH } from '../base/layout.ts';
import { MESSAGE_LIMITS } from '../base/limits.ts';
import { rawKey } from '../call-keys/account-keys.ts';
import { LAST_WEEK } from './api.ts';

const week = z.int().check(z.minimum(0), z.maximum(LAST_WEEK));

export const secrets = z.object({
  /** The key on the card when the chain was begun. A line gets a new one whenever a member is removed. */
  card: rawKey,
  /** Of the line's roster when these were signed. */
  edition: z.int(),
  week,
  seed: rawKey,
  /** Secrets that the chain no longer gives, the newest first. */
  past: z.array(z.tuple([week, rawKey])).check(z.maxLength(MESSAGE_LIMITS.pastKeys)),
});

export type Secrets = z.infer<typeof secrets>;

const derive = (seed: Bytes, info: string) => hkdf(sha256, seed, undefined, utf8(info), KEY_LENGTH) as Bytes;

function seedAt(from: Secrets, wanted: number): Bytes {
  if (wanted < from.week || wanted > LAST_WEEK) throw new RangeError('The chain does not have that week');
  let seed = fromBase64url(from.seed);
  for (let at = from.week; at < wanted; at++) seed = derive(seed, 'sotto next week v1');
  return seed;
}

/** For what is sealed from now on. */
export const secretAt = (from: Secrets, wanted: number): string =>
  base64url(derive(seedAt(from, wanted), 'sotto week secret v1'));

/** For what was sealed in that week. There are several if a member was removed in it. */
export const secretsFor = (from: Secrets, wanted: number): string[] => [
  ...(from.week <= wanted && wanted <= LAST_WEEK ? [secretAt(from, wanted)] : []),
  ...from.past.flatMap(([past, secret]) => (past === wanted ? secret : [])),
];

/** The secrets for the week `now`. Of earlier weeks, they open only those that are `kept`. */
export function renewed(
  before: Secrets | undefined,
  { card, edition }: Pick<Secrets, 'card' | 'edition'>,
  now: number,
  kept: number[],
): Secrets {
  // A chain begins in the future if the home's clock has been set back.
  const goesOn = before?.card === card && before.week <= now;
  const seed = base64url(goesOn ? seedAt(before, now) : randomBytes(KEY_LENGTH));
  const next: Secrets = { card, edition, week: now, seed, past: [] };
  const past = [...new Set(kept)]
    .sort((a, b) => b - a)
    .flatMap((old) => {
      const lost = (before ? secretsFor(before, old) : []).filter(
        (one) => !secretsFor(next, old).includes(one),
      );
      return lost.map((secret): [number, string] => [old, secret]);
    });
  return { ...next, past: past.slice(0, MESSAGE_LIMITS.pastKeys) };
}
