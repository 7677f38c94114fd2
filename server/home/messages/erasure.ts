import { setImmediate } from 'node:timers/promises';
import type { Database } from '../../storage/sql/schema.ts';
import { tellReaders } from './mailboxes.ts';

/** SQLite overwrites what it deletes, and holds the process up meanwhile. This many chunks are 2 MiB. */
const ROWS_PER_STEP = 16;
const STEPS_PER_RUN = 64;

/** Marks as deleted what expired before `date`. */
export function expireMessages(db: Database, date: number): Promise<void> {
  return db.transaction().execute(async (db) => {
    const expired = db.selectFrom('messages').select('alias').where('expires', '<=', date);
    const links = await db
      .selectFrom('links')
      .select(['alias', 'line'])
      .where('alias', 'in', expired)
      .execute();
    if (links.length === 0) return;
    await db.updateTable('messages').set({ alias: null }).where('expires', '<=', date).execute();
    for (const link of links) await tellReaders(db, link);
  });
}

/** Erases some of what is marked as deleted. What it leaves, the next run takes. */
export async function eraseDeletedMessages(db: Database): Promise<void> {
  for (let step = 0; step < STEPS_PER_RUN; step++) {
    const deleted = await db
      .selectFrom('messages')
      .select('id')
      .where('alias', 'is', null)
      .limit(ROWS_PER_STEP)
      .execute();
    if (deleted.length === 0) return;
    const ids = deleted.map(({ id }) => id);
    const chunks = db.selectFrom('message_chunks').select(['message', 'place']).where('message', 'in', ids);
    const { numDeletedRows } = await db
      .deleteFrom('message_chunks')
      .where(({ eb, refTuple }) =>
        eb(refTuple('message', 'place'), 'in', chunks.limit(ROWS_PER_STEP).$asTuple('message', 'place')),
      )
      .executeTakeFirstOrThrow();
    if (!numDeletedRows) await db.deleteFrom('messages').where('id', 'in', ids).execute();
    await setImmediate();
  }
}
