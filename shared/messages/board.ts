/**
 * Replies, as they lie on a link's board. Each is sealed to the guest, so that a former reader cannot open it. It is
 * then encrypted under the guest's board key, so that it looks like the random bytes in the empty slots.
 */
import * as z from 'zod/mini';
import { type Bytes, fromBase64url, fromUtf8, utf8 } from '../base/bytes.ts';
import { decryptBytes, encryptBytes, importAesKey } from '../base/cipher.ts';
import { NONCE_LENGTH, padded, TAG_LENGTH } from '../base/layout.ts';
import { MESSAGE_LIMITS } from '../base/limits.ts';
import { SLOT_BYTES } from './api.ts';
import type { GuestKeys, Sender } from './guest-keys.ts';
import { SEAL_OVERHEAD, sealTo } from './hybrid.ts';

const PURPOSE = 'sotto reply v1';
const PADDED_LENGTH = SLOT_BYTES - NONCE_LENGTH - TAG_LENGTH - SEAL_OVERHEAD;

/** `time` is in Unix seconds, up to the year 2106. */
const reply = z.object({ time: z.uint32(), text: z.string() });

export type Reply = z.infer<typeof reply>;

export const fitsInReply = (text: string): boolean =>
  utf8(JSON.stringify(text)).length - '""'.length <= MESSAGE_LIMITS.replyBytes;

const boardKeyOf = ({ board }: Sender) => importAesKey(fromBase64url(board));

export async function sealReply(contents: Reply, guest: Sender): Promise<Bytes> {
  const sealed = await sealTo(guest.sealing, PURPOSE, padded(JSON.stringify(contents), [PADDED_LENGTH]));
  return encryptBytes(await boardKeyOf(guest), sealed);
}

/** The replies for this guest, the oldest first. */
export async function repliesOn(board: Bytes, guest: GuestKeys): Promise<Reply[]> {
  const key = await boardKeyOf(guest.sender);
  const tries = Array.from({ length: MESSAGE_LIMITS.replies }, async (_, slot) => {
    const sealed = await decryptBytes(key, board.subarray(slot * SLOT_BYTES, (slot + 1) * SLOT_BYTES));
    return reply.parse(JSON.parse(fromUtf8(await guest.open(PURPOSE, sealed))));
  });
  return (await Promise.allSettled(tries))
    .flatMap((one) => (one.status === 'fulfilled' ? [one.value] : []))
    .sort((a, b) => a.time - b.time);
}
