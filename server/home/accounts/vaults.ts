import type { StoredVault, VaultUpdate } from '../../../shared/api/home.ts';
import type { PublicKeys } from '../../../shared/call-keys/account-keys.ts';
import type { Database } from '../../storage/sql/schema.ts';
import type { Device } from './devices.ts';

/** Each account's public keys, and the encrypted blob that holds all else. */
export class Vaults {
  /** Hears of this process's writes, so that the user's other browsers are told without delay. */
  onWritten: (user: string) => void = () => {};
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async read(user: string): Promise<StoredVault> {
    const row = await this.#db
      .selectFrom('vaults')
      .select(['revision', 'blob'])
      .where('user', '=', user)
      .executeTakeFirst();
    return row ?? { revision: 0 };
  }

  /** False if the revision is no longer the stored one. Only the first write sets the keys: changing them needs the password. */
  async write({ id, user }: Device, { revision, blob, keys }: VaultUpdate): Promise<boolean> {
    const written = await this.#db.transaction().execute(async (db) => {
      // Written as an update for its lock: a device that a reset has just removed must not bring its keys back.
      const device = await db
        .updateTable('devices')
        .set({ user })
        .where('id', '=', id)
        .executeTakeFirstOrThrow();
      if (!device.numUpdatedRows) return false;
      const query =
        revision === 0
          ? db
              .insertInto('vaults')
              .values({ user, revision: 1, blob, sealing_key: keys.sealing, signing_key: keys.signing })
              .onConflict((conflict) => conflict.doNothing())
              .returning('user')
          : db
              .updateTable('vaults')
              .set({ revision: revision + 1, blob })
              .where((where) => where.and({ user, revision }))
              .returning('user');
      return (await query.executeTakeFirst()) !== undefined;
    });
    if (written) this.onWritten(user);
    return written;
  }

  keysOf(user: string): Promise<(PublicKeys & { succession: string | null }) | undefined> {
    return this.#db
      .selectFrom('vaults')
      .select(['sealing_key as sealing', 'signing_key as signing', 'succession'])
      .where('user', '=', user)
      .executeTakeFirst();
  }
}
