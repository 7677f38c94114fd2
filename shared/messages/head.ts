/**
 * A message's head holds its text, and the key and names of what is in its chunks. The guest signs it, so that a
 * former reader cannot write in their name.
 */
import { ed25519 } from '@noble/curves/ed25519.js';
import * as z from 'zod/mini';
import { type Bytes, concat, fromBase64url, fromUtf8, utf8 } from '../base/bytes.ts';
import { pack, padded, SIGNATURE_LENGTH, split, unpackWithRest } from '../base/layout.ts';
import { MESSAGE_LIMITS } from '../base/limits.ts';
import { rawKey } from '../call-keys/account-keys.ts';
import { type Entry, VOICE_TYPES } from './api.ts';
import { type GuestKeys, sender } from './guest-keys.ts';
import { type HybridPair, sealTo } from './hybrid.ts';

/** The first holds a page of text. The last holds the longest, however it is escaped. */
const PADDED_LENGTHS = [8192, 65_536 - SIGNATURE_LENGTH];

const attachment = z.object({
  name: z.string().check(z.maxLength(MESSAGE_LIMITS.fileNameLength)),
  size: z.int().check(z.minimum(0), z.maximum(MESSAGE_LIMITS.filesBytes)),
  /** Only a recording has it. */
  voice: z.optional(z.enum(VOICE_TYPES)),
});

const head = z.object({
  sender,
  text: z.string().check(z.maxLength(MESSAGE_LIMITS.textLength)),
  /** They lie in the chunks in this order, with no gaps. */
  attachments: z.array(attachment).check(z.maxLength(MESSAGE_LIMITS.files + 1)),
  chunkKey: rawKey,
});

export type Attachment = z.infer<typeof attachment>;
export type Head = z.infer<typeof head>;

type Place = Pick<Entry, 'alias' | 'id'>;

/** So the home can neither move a message to another link of the line, nor deliver it twice. */
const purposeOf = ({ alias, id }: Place) => `sotto message v1 ${alias} ${id}`;
const signedPart = (place: Place, json: Bytes) => concat(utf8(purposeOf(place)), json);

export async function sealHead(
  contents: Omit<Head, 'sender'>,
  guest: GuestKeys,
  weeklyKey: string,
  place: Place,
): Promise<string> {
  const json = padded(JSON.stringify(head.parse({ ...contents, sender: guest.sender })), PADDED_LENGTHS);
  return pack(await sealTo(weeklyKey, purposeOf(place), concat(guest.sign(signedPart(place, json)), json)));
}

export async function openHead(sealed: string, weekly: HybridPair, place: Place): Promise<Head> {
  const plain = await weekly.open(purposeOf(place), unpackWithRest(sealed)[0]);
  const [signature, json] = split(plain, SIGNATURE_LENGTH, plain.length - SIGNATURE_LENGTH);
  const opened = head.parse(JSON.parse(fromUtf8(json)));
  const key = fromBase64url(opened.sender.signing);
  if (!ed25519.verify(signature, signedPart(place, json), key, { zip215: false }))
    throw new RangeError('The sender did not sign the message');
  return opened;
}
