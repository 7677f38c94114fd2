/** What a guest fetches for a link. Only those who have the link can read it, and only its owners write it. */
import * as z from 'zod/mini';
import { LINK_LIMITS } from '../base/limits.ts';
import { type AccountKeys, rawKey } from '../call-keys/account-keys.ts';
import { signedBox } from './signed-box.ts';

/** Holds the longest greeting, so every card has one length. */
const CARD_BYTES = 1024;

export const shortText = z.string().check(z.maxLength(LINK_LIMITS.textLength));

const card = z.object({
  /** The X25519 key to which hellos are sealed now. */
  sealing: rawKey,
  /** Whom the guest is told that they call. It may be empty. */
  greeting: shortText,
  /** How often that key has been replaced. Of two cards, this tells the later. */
  renewals: z.optional(z.int()),
});

export type Card = z.infer<typeof card>;

const box = signedBox('sotto card v1', card, CARD_BYTES);

export const sealCard = (keys: AccountKeys, greeting: string, renewals?: number): Promise<string> =>
  box.seal(keys, { sealing: keys.public.sealing, greeting, renewals });

export const openCard = box.open;
