/** `sotto cluster move`: copies a domain's database from SQLite to PostgreSQL. */

import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { sql } from 'kysely';
import { CONFIG_FILE, type Config } from '../../base/config/config.ts';
import { OperatorError, StoreError } from '../../base/errors.ts';
import { markOwner } from '../../home/keys/database-owner.ts';
import type { Keys } from '../../home/keys/keys-file.ts';
import { copyTables } from '../../storage/sql/copy.ts';
import { DATABASE_FILE, openDatabase } from '../../storage/sql/database.ts';
import type { Database } from '../../storage/sql/schema.ts';

/** All or nothing. The file is then renamed, so that nothing runs on it by mistake. */
export async function moveToPostgres(
  folder: string,
  config: Config,
  keys: Keys,
): Promise<{ tables: Record<string, number>; kept: string }> {
  const path = join(folder, DATABASE_FILE);
  if (!config.cluster) throw new OperatorError(`Name the database first, under [cluster] in ${CONFIG_FILE}.`);
  if (!existsSync(path))
    throw new OperatorError(`There is no ${path}. It has been moved, or is on another node.`);
  const sqlite = await openDatabase(folder);
  let postgres: Database | undefined;
  try {
    await shutOthersOut(sqlite, path);
    await markOwner(sqlite, config, keys);
    postgres = await openDatabase(folder, config.cluster.postgres);
    const moved = { tables: await copyTables(sqlite, postgres), kept: `${path}.moved` };
    await rename(path, moved.kept);
    return moved;
  } finally {
    await Promise.all([sqlite.destroy(), postgres?.destroy()]);
  }
}

/**
 * What a running server wrote after the copy would be lost. SQLite leaves WAL mode only while nobody else has the
 * file open, and the whole database is then in that one file.
 */
async function shutOthersOut(sqlite: Database, path: string): Promise<void> {
  try {
    for (const pragma of ['locking_mode = EXCLUSIVE', 'journal_mode = DELETE']) {
      await sql.raw(`pragma ${pragma}`).execute(sqlite);
    }
  } catch (error) {
    if (!(error instanceof StoreError && error.code === 'database_busy')) throw error;
    throw new OperatorError(`${path} is in use. Stop the server, and try again.`);
  }
}
