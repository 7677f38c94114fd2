/** The public key of one week, as a guest gets it. The link's pin vouches for it. */
import * as z from 'zod/mini';
import { importVerifyingKey, signJson, verifyJson } from '../base/signatures.ts';
import type { Card } from '../links/card.ts';

const PURPOSE = 'sotto weekly key v1';

/** `card` is the key on the link's card, so a line's keys stop counting as soon as a member is removed. */
const weeklyKey = z.object({ key: z.base64url(), week: z.int(), card: z.string() });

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
