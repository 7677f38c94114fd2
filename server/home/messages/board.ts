/** A link's replies. Every guest gets the same bytes, so the home cannot tell who came back. */
import { createCipheriv, hkdfSync, randomInt } from 'node:crypto';
import { MESSAGE_LIMITS } from '../../../shared/base/limits.ts';
import { SLOT_BYTES } from '../../../shared/messages/api.ts';
import { now } from '../../base/clock.ts';
import { HttpError } from '../../base/errors.ts';
import type { Database } from '../../storage/sql/schema.ts';

const repliesOf = (db: Database, alias: string) =>
  db
    .selectFrom('messages')
    .select('slot')
    .where('alias', '=', alias)
    .where('slot', 'is not', null)
    .where('expires', '>', now())
    .$narrowType<{ slot: number }>();

/** An empty slot looks random, and stays the same. If it changed, the replies would be the slots that do not. */
export async function boardOf(db: Database, masterSecret: string, alias: string): Promise<Buffer> {
  const key = Buffer.from(hkdfSync('sha256', masterSecret, alias, 'sotto empty slots v1', 32));
  const empty = Buffer.alloc(MESSAGE_LIMITS.replies * SLOT_BYTES);
  const board = createCipheriv('aes-256-ctr', key, Buffer.alloc(16)).update(empty);
  for (const { slot, reply } of await repliesOf(db, alias).select('reply').execute())
    reply?.copy(board, slot * SLOT_BYTES);
  return board;
}

/** It is drawn at random, so a reply's place says nothing of how many came before. */
export async function freeSlot(db: Database, alias: string): Promise<number> {
  const taken = new Set((await repliesOf(db, alias).execute()).map(({ slot }) => slot));
  const free = [...Array(MESSAGE_LIMITS.replies).keys()].filter((slot) => !taken.has(slot));
  if (free.length === 0) throw new HttpError('board_full');
  return free[randomInt(free.length)] as number;
}
