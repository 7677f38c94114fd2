/** What a guest fetches for a link. Only those who have the link can read it, and only its owners write it. */
import * as z from 'zod/mini';
import { fromBase64url } from '../base/bytes.ts';
import { LINK_LIMITS } from '../base/limits.ts';
import { importVerifyingKey, signJson, verifyJson } from '../base/signatures.ts';
import { type AccountKeys, rawKey, signingKeyOf } from '../call-keys/account-keys.ts';
import { lock, reading, unlock } from './box.ts';

const PURPOSE = 'sotto card v1';
/** Holds the longest greeting, so every card has one length. */
const CARD_BYTES = 1024;

export const shortText = z.string().check(z.maxLength(LINK_LIMITS.textLength));

const card = z.object({
  /** The X25519 key to which hellos are sealed now. */
  sealing: rawKey,
  /** Whom the guest is told that they call. It may be empty. */
  greeting: shortText,
});

export type Card = z.infer<typeof card>;

export async function sealCard(keys: AccountKeys, greeting: string): Promise<string> {
  const fields = card.parse({ sealing: keys.public.sealing, greeting });
  const signed = await signJson(PURPOSE, fields, await signingKeyOf(keys));
  return lock(PURPOSE, fromBase64url(keys.public.signing), signed, CARD_BYTES);
}

export const openCard = (box: string, pin: string): Promise<Card> =>
  reading('bad_card', async () => {
    const signed = await unlock(PURPOSE, fromBase64url(pin), box);
    return card.parse(await verifyJson(PURPOSE, signed, await importVerifyingKey(pin)));
  });
