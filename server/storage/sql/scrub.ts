import { SqliteAdapter, sql } from 'kysely';
import type { Database } from './schema.ts';

/**
 * Empties SQLite's write-ahead log, which keeps the old pages of all that is deleted or replaced, and the order
 * of all writes. It does not wait for a reader such as a backup, since that would stop the whole process: the
 * server tries again every second. PostgreSQL gives a client no such means.
 */
export async function scrub(db: Database): Promise<void> {
  if (!(db.getExecutor().adapter instanceof SqliteAdapter)) return;
  await sql`pragma wal_checkpoint(truncate)`.execute(db);
}
