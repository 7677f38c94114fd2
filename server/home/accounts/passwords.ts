import type { Updateable } from 'kysely';
import type {
  DeviceNews,
  NewRecovery,
  NextVault,
  Recoverable,
  Renewal,
} from '../../../shared/api/account.ts';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { firstAndLatest } from '../../../shared/call-keys/succession.ts';
import { sha256 } from '../../base/hashes.ts';
import { flag } from '../../storage/sql/link-tables.ts';
import type { Database, Tables } from '../../storage/sql/schema.ts';
import type { DataFolder } from '../keys/data-folder.ts';
import { wrapping } from '../keys/wrapping.ts';
import { tellLine } from '../links/membership.ts';
import { isEnabled, verifiedBy } from './accounts.ts';
import { enrol } from './devices.ts';
import { orderHangUps } from './hang-ups.ts';

/** What shows that a request is the account holder's: their password's verifier, or their recovery code. */
export type Proof = { verifier: string } | { recoveryKey: string };

/** `undefined` says that the proof was wrong, and `conflict` that the vault had changed. Then nothing has. */
type Result<T> = Promise<T | 'conflict' | undefined>;

/** The vault is encrypted under the password, so the two change together or not at all. */
export class Passwords {
  readonly #db: Database;
  readonly #realm: string;
  readonly #masterSecret: string;
  /** A browser of release 0.1.0 gets its key under the old vault key, with which the password could be guessed. */
  readonly #handedKeys: ReturnType<typeof wrapping>;

  constructor({ db, config, keys }: DataFolder) {
    this.#db = db;
    this.#realm = config.domain;
    this.#masterSecret = keys.masterSecret;
    this.#handedKeys = wrapping(keys.masterSecret, 'sotto handed keys v1');
  }

  /** Every browser that is not `kept` goes. The one that asks becomes a new device, since a thief may have a copy of it. */
  async renew(user: string, proof: Proof, next: Renewal): Result<DeviceCredentials> {
    const { recovery, keys } = next;
    const code = recovery
      ? {
          sealed_key: recovery.sealedKey,
          recovery_hash: recovery.recoveryKey && sha256(recovery.recoveryKey),
        }
      : { sealed_key: null, recovery_hash: null };
    const verifier = await verifiedBy(next.record, this.#masterSecret);
    const kept = new Map<string, Updateable<Tables['devices']>>();
    for (const { id, record = null, handedKey } of next.kept)
      kept.set(id, { record, handed_key: await this.#handedKeys.wrap(handedKey) });

    return this.#db.transaction().execute(async (db) => {
      if (!(await lockIfProven(db, user, proof))) return undefined;
      // Before the vault, in the order in which a vault write takes its locks.
      const browsers = await db
        .updateTable('devices')
        .set({ user })
        .where((where) => where.and({ user, kind: 'browser' }))
        .returning('id')
        .execute();
      if (!(await replaceVault(db, user, next, code))) return 'conflict';
      await db.updateTable('accounts').set(verifier).where('user', '=', user).execute();
      if (keys) await replaceKeys(db, user, keys);
      for (const { id } of browsers) {
        const change = kept.get(id);
        if (change) await db.updateTable('devices').set(change).where('id', '=', id).execute();
        else {
          await orderHangUps(db, [id]);
          await db.deleteFrom('devices').where('id', '=', id).execute();
        }
      }
      return enrol(db, user, this.#realm, 'browser', next.device);
    });
  }

  recordsOf(user: string, except: string) {
    return this.#db
      .selectFrom('devices')
      .select(['id', 'record'])
      .where((where) => where.and({ user, kind: 'browser' }))
      .where('id', '!=', except)
      .execute();
  }

  async newsFor(id: string): Promise<DeviceNews> {
    const rows = this.#db.selectFrom('devices').select(['handed_key', 'later_sign_in']);
    const { handed_key: wrapped, later_sign_in } = (await rows.where('id', '=', id).executeTakeFirst()) ?? {};
    const handedKey = wrapped ? await this.#handedKeys.unwrap(wrapped) : undefined;
    return { id, signIn: Number(later_sign_in) || undefined, handedKey };
  }

  async dismissSignIn(id: string): Promise<void> {
    await this.#db.updateTable('devices').set({ later_sign_in: null }).where('id', '=', id).execute();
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
      'verifier' in proof
        ? where('sign_in_hash', '=', sha256(proof.verifier))
        : where.exists(recoverable(db, user, proof.recoveryKey).select('revision')),
    )
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

async function replaceVault(
  db: Database,
  user: string,
  { revision, blob, overwrite }: NextVault & Pick<Renewal, 'overwrite'>,
  recovery: Updateable<Tables['vaults']>,
): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('vaults')
    .set((column) => ({ revision: column('revision', '+', 1), blob, ...recovery }))
    .where((where) => where.and(overwrite ? { user } : { user, revision }))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** The owners of the user's lines are told, and their browsers then renew those lines' keys. */
async function replaceKeys(db: Database, user: string, keys: NonNullable<Renewal['keys']>): Promise<void> {
  const vault = db.selectFrom('vaults').select(['sealing_key', 'earlier_keys']).where('user', '=', user);
  const { sealing_key, earlier_keys } = await vault.executeTakeFirstOrThrow();
  const earlier = firstAndLatest(
    [...(earlier_keys?.split(' ') ?? []), sealing_key],
    ACCOUNT_LIMITS.earlierKeys,
  );
  await db
    .updateTable('vaults')
    .set({
      sealing_key: keys.sealing,
      signing_key: keys.signing,
      succession: keys.succession,
      earlier_keys: earlier.join(' '),
    })
    .where('user', '=', user)
    .execute();
  await db
    .insertInto('readers')
    .values({ user, key: keys.readerKey })
    .onConflict((conflict) => conflict.column('user').doUpdateSet({ key: keys.readerKey }))
    .execute();
  const memberships = db
    .updateTable('line_members')
    .set({ renewed: flag(true) })
    .where('user', '=', user);
  for (const { line } of await memberships.returning('line').execute()) await tellLine(db, line);
}
