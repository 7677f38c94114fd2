/** The public key of one week, as a guest gets it. The link's pin vouches for it. */
import * as z from 'zod/mini';
import { importVerifyingKey, signJson, verifyJson } from '../base/signatures.ts';
import type { Card } from '../links/card.ts';

const PURPOSE = 'sotto weekly key v1';

/** `card` is the key on the link's card, so a line's keys stop counting as soon as a member is removed.
 * `isDated` says that an owner signed it at most a few weeks ahead. That dates the card, without showing when they were online. */
const weeklyKey = z.object({
  key: z.base64url(),
  week: z.int(),
  card: z.string(),
  isDated: z.optional(z.boolean()),
});

export const signWeeklyKey = (fields: z.infer<typeof weeklyKey>, signingKey: CryptoKey): Promise<string> =>
  signJson(PURPOSE, fields, signingKey);

/** Gives nothing for a key that belongs to another card. It throws for one that the pin does not vouch for. */
export async function openWeeklyKey(
  signed: string,
  week: number,
  pin: string,
  card: Card,
): Promise<string | undefined> {
  const opened = weeklyKey.parse(await verifyJson(PURPOSE, signed, await importVerifyingKey(pin)));
  if (opened.week !== week) throw new RangeError('The key is of another week');
  return opened.card === card.sealing ? opened.key : undefined;
}

/** Whether an owner has lately vouched for this card. `thisWeek` must not come from the home. */
export async function isCardFresh(
  card: Card,
  pin: string,
  signed: string,
  thisWeek: number,
): Promise<boolean> {
  try {
    const opened = weeklyKey.parse(await verifyJson(PURPOSE, signed, await importVerifyingKey(pin)));
    return opened.isDated === true && opened.card === card.sealing && opened.week >= thisWeek - 1;
  } catch {
    return false;
  }
}
