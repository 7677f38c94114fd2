/** How a node knows that the database in PostgreSQL belongs to its own domain and keys. */
import { createHmac } from 'node:crypto';
import type { Config } from '../../base/config/config.ts';
import { OperatorError } from '../../base/errors.ts';
import { DATABASE_FILE, openDatabase } from '../../storage/sql/database.ts';
import type { Database } from '../../storage/sql/schema.ts';
import { KEYS_FILE, type Keys } from './keys-file.ts';

const markOf = ({ domain }: Config, { masterSecret, signing }: Keys) => ({
  slot: 1,
  fingerprint: createHmac('sha256', masterSecret)
    .update(`sotto cluster v1 ${domain} ${signing.publicKey}`)
    .digest('base64url'),
});

export const markOwner = (db: Database, config: Config, keys: Keys) =>
  db
    .insertInto('cluster')
    .values(markOf(config, keys))
    .onConflict((conflict) => conflict.doNothing())
    .execute();

/** Opens the database that the configuration names. A node with other keys is refused, because it would split the domain. */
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
  await markOwner(db, config, keys);
}
