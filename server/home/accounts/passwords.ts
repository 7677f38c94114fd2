import type { Updateable } from 'kysely';
import type { NewPassword, NewRecovery, NextVault, Recoverable } from '../../../shared/api/account.ts';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { sha256 } from '../../base/hashes.ts';
import type { Database, Tables } from '../../storage/sql/schema.ts';
import { isEnabled } from './accounts.ts';
import { enrol } from './devices.ts';
import { orderHangUps } from './hang-ups.ts';

/** What shows that a request is the account holder's: their password, or their recovery code. */
export type Proof = { signInKey: string } | { recoveryKey: string };

/** `undefined` says that the proof was wrong, and `conflict` that the vault had changed. Then nothing has. */
type Result<T> = Promise<T | 'conflict' | undefined>;

/** The vault is encrypted under the password, so the two change together or not at all. */
export class Passwords {
  readonly #db: Database;
  readonly #realm: string;

  constructor(db: Database, realm: string) {
    this.#db = db;
    this.#realm = realm;
  }

  /**
   * Whether this is the user's password, even if they are disabled. It only reads, and only hashes are compared, so
   * its time tells nothing. What acts on a password checks it again, under a lock.
   */
  async matches(user: string, signInKey: string): Promise<boolean> {
    const account = await this.#db
      .selectFrom('accounts')
      .select('user')
      .where((where) => where.and({ user, sign_in_hash: sha256(signInKey) }))
      .executeTakeFirst();
    return account !== undefined;
  }

  holds(user: string, proof: Proof): Promise<boolean> {
    return this.#db.transaction().execute((db) => lockIfProven(db, user, proof));
  }

  /**
   * Every browser goes, and the one that asks becomes a new device. So a browser that misses the reply is signed
   * out, rather than left with a key that no longer opens the vault.
   */
  change(user: string, proof: Proof, next: NewPassword): Result<DeviceCredentials> {
    const recovery = next.sealedKey
      ? { sealed_key: next.sealedKey }
      : { sealed_key: null, recovery_hash: null };
    return this.#db.transaction().execute(async (db) => {
      if (!(await lockIfProven(db, user, proof))) return undefined;
      // Before the vault, in the order in which a vault write takes its locks.
      const browsers = await db
        .updateTable('devices')
        .set({ user })
        .where((where) => where.and({ user, kind: 'browser' }))
        .returning('id')
        .execute();
      if (!(await replaceVault(db, user, next, recovery))) return 'conflict';
      await db
        .updateTable('accounts')
        .set({ sign_in_hash: sha256(next.newSignInKey) })
        .where('user', '=', user)
        .execute();
      await orderHangUps(
        db,
        browsers.map(({ id }) => id),
      );
      await db.deleteFrom('devices').where('user', '=', user).where('kind', '=', 'browser').execute();
      return enrol(db, user, this.#realm, 'browser');
    });
  }

  /** An earlier code stops working. */
  setRecovery(user: string, proof: Proof, next: NewRecovery): Result<true> {
    const recovery = { recovery_hash: sha256(next.recoveryKey), sealed_key: next.sealedKey };
    return this.#db.transaction().execute(async (db) => {
      if (!(await lockIfProven(db, user, proof))) return undefined;
      return (await replaceVault(db, user, next, recovery)) || 'conflict';
    });
  }

  /** A wrong code, an unknown user and a user without a code are alike. */
  async openRecovery(user: string, recoveryKey: string): Promise<Recoverable | 'disabled' | undefined> {
    const vault = recoverable(this.#db, user, recoveryKey)
      .select(['revision', 'blob', 'sealed_key as sealedKey'])
      .$narrowType<{ sealedKey: string }>();
    const open = await vault.where(isEnabled('vaults.user')).executeTakeFirst();
    return open ?? ((await vault.executeTakeFirst()) && 'disabled');
  }
}

const recoverable = (db: Database, user: string, recoveryKey: string) =>
  db.selectFrom('vaults').where((where) => where.and({ user, recovery_hash: sha256(recoveryKey) }));

/** Written as an update for its lock: no sign-in or reset slips between this check and what follows it. */
async function lockIfProven(db: Database, user: string, proof: Proof): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('accounts')
    .set({ disabled: 0 })
    .where((where) => where.and({ user, disabled: 0 }))
    .where((where) =>
      'signInKey' in proof
        ? where('sign_in_hash', '=', sha256(proof.signInKey))
        : where.exists(recoverable(db, user, proof.recoveryKey).select('revision')),
    )
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

async function replaceVault(
  db: Database,
  user: string,
  { revision, blob }: NextVault,
  recovery: Updateable<Tables['vaults']>,
): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('vaults')
    .set({ revision: revision + 1, blob, ...recovery })
    .where((where) => where.and({ user, revision }))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}
