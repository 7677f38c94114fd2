import { SqliteAdapter, sql } from 'kysely';
import type { Database } from './schema.ts';

/**
 * For after something secret is deleted. SQLite overwrites the rows, but their old pages stay in its
 * write-ahead log until that is emptied. PostgreSQL gives a client no such means.
 */
export async function scrub(db: Database): Promise<void> {
  if (db.getExecutor().adapter instanceof SqliteAdapter)
    await sql`pragma wal_checkpoint(truncate)`.execute(db);
}
