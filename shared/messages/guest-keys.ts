/** The keys that a guest's words give. They depend on the link too, so the same words elsewhere show no connection. */
import { ed25519 } from '@noble/curves/ed25519.js';
import * as z from 'zod/mini';
import { type Bytes, base64url, utf8 } from '../base/bytes.ts';
import { hkdf } from '../base/hashes.ts';
import { KEY_LENGTH, split } from '../base/layout.ts';
import { rawKey } from '../call-keys/account-keys.ts';
import { type HybridPair, hybridPairOf, PUBLIC_KEY_LENGTH } from './hybrid.ts';

/** What each message tells its readers of the guest. */
export const sender = z.object({
  /** Ed25519. It signs the messages, and names the conversation. */
  signing: rawKey,
  /** X-Wing. Replies are sealed to it. */
  sealing: z.base64url().check(z.length(PUBLIC_KEY_LENGTH)),
  /** AES-256. It makes a reply look random, and lets the guest find it cheaply. */
  board: rawKey,
});

export type Sender = z.infer<typeof sender>;

export interface GuestKeys {
  sender: Sender;
  sign(bytes: Bytes): Uint8Array;
  open: HybridPair['open'];
}

export async function guestKeysOf(words: string[], alias: string): Promise<GuestKeys> {
  const secrets = await hkdf(utf8(words.join(' ')), utf8(alias), 'sotto guest keys v1', 3 * KEY_LENGTH);
  const [signing, sealing, board] = split(secrets, KEY_LENGTH, KEY_LENGTH, KEY_LENGTH);
  const { publicKey, open } = await hybridPairOf(sealing);
  return {
    sender: {
      signing: base64url(ed25519.getPublicKey(signing)),
      sealing: publicKey,
      board: base64url(board),
    },
    sign: (bytes) => ed25519.sign(bytes, signing),
    open,
  };
}
