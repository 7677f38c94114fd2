/** What readers tell each other about a conversation. The home stores a note as it stores a message, and can read neither. */
import * as z from 'zod/mini';
import { fromBase64url, fromUtf8, utf8 } from '../base/bytes.ts';
import { decrypt, encrypt, importAesKey } from '../base/cipher.ts';
import { hkdf } from '../base/hashes.ts';
import { KEY_LENGTH, padded } from '../base/layout.ts';
import { rawKey } from '../call-keys/account-keys.ts';
import type { Entry } from './api.ts';

/** One for every mark, and one for every reply. */
const [MARK_LENGTH, REPLY_LENGTH] = [512, 4096];

const note = z.object({
  /** The guest's signing key. */
  conversation: rawKey,
  by: z.string(),
  /** The number of the last message that was read. */
  read: z.optional(z.int()),
  /** A user, or nobody. */
  handler: z.optional(z.nullable(z.string())),
  muted: z.optional(z.boolean()),
  /** The readers' copy of what went onto the board. */
  reply: z.optional(z.string()),
});

export type Note = z.infer<typeof note>;

type Place = Pick<Entry, 'alias' | 'id'>;

const keyOf = async (secret: string, { alias, id }: Place) =>
  importAesKey(await hkdf(fromBase64url(secret), utf8(`${alias} ${id}`), 'sotto note v1', KEY_LENGTH));

/** `secret` is that of the week. */
export async function sealNote(contents: Note, secret: string, place: Place): Promise<string> {
  const length = contents.reply === undefined ? MARK_LENGTH : REPLY_LENGTH;
  return encrypt(await keyOf(secret, place), padded(JSON.stringify(contents), [length]));
}

export const openNote = async (sealed: string, secret: string, place: Place): Promise<Note> =>
  note.parse(JSON.parse(fromUtf8(await decrypt(await keyOf(secret, place), sealed))));
