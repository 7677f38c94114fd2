/** The admin page's credential: 256 random bits, of which the store keeps a hash. Without one the page is off. */
import { randomBytes } from 'node:crypto';
import { sha256 } from '../../base/hashes.ts';
import type { Database } from '../../storage/sql/schema.ts';

/** Any earlier token stops working. */
export async function makeAdminToken(db: Database): Promise<string> {
  const token = randomBytes(32).toString('base64url');
  await setAdminTokenHash(db, sha256(token));
  return token;
}

export async function setAdminTokenHash(db: Database, hash: string): Promise<void> {
  await db
    .insertInto('admin_tokens')
    .values({ slot: 1, hash })
    .onConflict((conflict) => conflict.column('slot').doUpdateSet({ hash }))
    .execute();
}

export async function removeAdminToken(db: Database): Promise<void> {
  await db.deleteFrom('admin_tokens').execute();
}

export async function adminTokenHash(db: Database): Promise<string | undefined> {
  return (await db.selectFrom('admin_tokens').select('hash').executeTakeFirst())?.hash;
}
