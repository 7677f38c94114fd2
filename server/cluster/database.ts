/** How a domain gets into PostgreSQL, and how a node knows that the database there is its own. */
import { createHmac } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { sql } from 'kysely';
import { CONFIG_FILE, type Config } from '../domain/config.ts';
import { KEYS_FILE, type Keys } from '../domain/keys.ts';
import { OperatorError, StoreError } from '../errors.ts';
import { copyTables } from '../store/copy.ts';
import { DATABASE_FILE, openDatabase } from '../store/database.ts';
import type { Database } from '../store/schema.ts';

const markOf = ({ domain }: Config, { invitations, signing }: Keys) => ({
  slot: 1,
  fingerprint: createHmac('sha256', invitations)
    .update(`sotto cluster v1 ${domain} ${signing.publicKey}`)
    .digest('base64url'),
});

const mark = (db: Database, config: Config, keys: Keys) =>
  db
    .insertInto('cluster')
    .values(markOf(config, keys))
    .onConflict((conflict) => conflict.doNothing())
    .execute();

/** The database that the configuration names. A node with other keys would split the domain, and is refused. */
export async function openOwnDatabase(folder: string, config: Config, keys: Keys): Promise<Database> {
  const db = await openDatabase(folder, config.cluster?.postgres);
  try {
    if (config.cluster) await checkOwner(db, config, keys);
    return db;
  } catch (error) {
    await db.destroy();
    throw error;
  }
}

async function checkOwner(db: Database, config: Config, keys: Keys): Promise<void> {
  const row = await db.selectFrom('cluster').select('fingerprint').executeTakeFirst();
  if (row?.fingerprint === markOf(config, keys).fingerprint) return;
  if (row) {
    throw new OperatorError(
      `The database in PostgreSQL belongs to another domain, or other keys. Copy ${KEYS_FILE} from a node that runs, or correct cluster.postgres.`,
    );
  }
  if (!(await db.selectFrom('accounts').select('user').limit(1).executeTakeFirst())) {
    throw new OperatorError(
      `The database in PostgreSQL is empty. Run "sotto cluster move" on the node that has ${DATABASE_FILE}.`,
    );
  }
  // A single machine's backup has been restored into it.
  await mark(db, config, keys);
}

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
    await mark(sqlite, config, keys);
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
