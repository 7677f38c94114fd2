import { createHmac, randomBytes } from 'node:crypto';
import { formatAddress } from '../../shared/address.ts';
import { type DeviceCredentials, INVITE_PARAMETER } from '../../shared/api.ts';
import { now } from '../clock.ts';
import { OperatorError } from '../errors.ts';
import { sha256 } from '../hashes.ts';
import type { Database } from '../store/schema.ts';
import { enrol } from './devices.ts';
import { noSuchUser, requireUser } from './names.ts';

const INVITATION_SECONDS = 7 * 86_400;

export interface Invitation {
  address: string;
  inviteUrl: string;
}

export interface AccountSummary {
  address: string;
  /** `invited` until a password has been chosen. */
  state: 'invited' | 'active';
  devices: number;
}

interface Home {
  domain: string;
  origin: string;
  /** Turns an invitation's seed into its token, so that the database alone opens no account. */
  key: string;
}

/** Accounts, their one-time invitations, and signing in. The server sees only a key derived from a password. */
export class Accounts {
  readonly #db: Database;
  readonly #home: Home;

  constructor(db: Database, home: Home) {
    this.#db = db;
    this.#home = home;
  }

  async add(name: string): Promise<Invitation> {
    const user = requireUser(name, this.#home.domain);
    return this.#db.transaction().execute(async (db) => {
      const added = await db
        .insertInto('accounts')
        .values({ user })
        .onConflict((conflict) => conflict.doNothing())
        .returning('user')
        .executeTakeFirst();
      if (!added) throw new OperatorError('That user exists. "sotto user reset" makes a new invitation.');
      return this.#invite(db, user);
    });
  }

  /** Ends the password, the keys and vault, every signed-in browser and any earlier invitation. Phones keep working. */
  async reset(name: string): Promise<Invitation> {
    const user = requireUser(name, this.#home.domain);
    return this.#db.transaction().execute(async (db) => {
      const { numUpdatedRows } = await db
        .updateTable('accounts')
        .set({ sign_in_hash: null })
        .where('user', '=', user)
        .executeTakeFirstOrThrow();
      if (!numUpdatedRows) throw noSuchUser();
      await db.deleteFrom('devices').where('user', '=', user).where('kind', '=', 'browser').execute();
      await db.deleteFrom('vaults').where('user', '=', user).execute();
      await db.deleteFrom('invitations').where('user', '=', user).execute();
      return this.#invite(db, user);
    });
  }

  async list(): Promise<AccountSummary[]> {
    const rows = await this.#db
      .selectFrom('accounts')
      .leftJoin('devices', 'devices.user', 'accounts.user')
      .select(({ fn }) => ['accounts.user', 'sign_in_hash', fn.count('devices.id').as('devices')])
      .groupBy('accounts.user')
      .orderBy('accounts.user')
      .execute();
    return rows.map((row) => ({
      address: this.#address(row.user),
      state: row.sign_in_hash ? 'active' : 'invited',
      devices: Number(row.devices),
    }));
  }

  /** Shows a user's unused invitation again, and starts its lifetime anew. */
  async renewInvitation(user: string): Promise<Invitation | undefined> {
    const row = await this.#db
      .updateTable('invitations')
      .set({ expires: now() + INVITATION_SECONDS })
      .where('user', '=', user)
      .returning('seed')
      .executeTakeFirst();
    return row && this.#invitation(user, row.seed);
  }

  /** The address that an invitation is for. */
  async invited(token: string): Promise<string | undefined> {
    const row = await this.#db
      .selectFrom('invitations')
      .select('user')
      .where('token_hash', '=', sha256(token))
      .where('expires', '>', now())
      .executeTakeFirst();
    return row && this.#address(row.user);
  }

  accept(token: string, signInKey: string): Promise<DeviceCredentials | undefined> {
    return this.#db.transaction().execute(async (db) => {
      const row = await db
        .deleteFrom('invitations')
        .where('token_hash', '=', sha256(token))
        .where('expires', '>', now())
        .returning('user')
        .executeTakeFirst();
      if (!row) return undefined;
      await db
        .updateTable('accounts')
        .set({ sign_in_hash: sha256(signInKey) })
        .where('user', '=', row.user)
        .execute();
      return enrol(db, row.user, this.#home.domain, 'browser');
    });
  }

  /** Only hashes are compared, so the comparison's time tells nothing of the key. */
  signIn(user: string, signInKey: string): Promise<DeviceCredentials | undefined> {
    return this.#db.transaction().execute(async (db) => {
      // Written as an update for its lock: a reset cannot slip between this check and the new device.
      const { numUpdatedRows } = await db
        .updateTable('accounts')
        .set({ sign_in_hash: sha256(signInKey) })
        .where('user', '=', user)
        .where('sign_in_hash', '=', sha256(signInKey))
        .executeTakeFirstOrThrow();
      return numUpdatedRows ? enrol(db, user, this.#home.domain, 'browser') : undefined;
    });
  }

  async #invite(db: Database, user: string): Promise<Invitation> {
    const seed = randomBytes(16).toString('base64url');
    const row = { user, seed, token_hash: sha256(this.#token(seed)), expires: now() + INVITATION_SECONDS };
    await db.insertInto('invitations').values(row).execute();
    return this.#invitation(user, seed);
  }

  #invitation(user: string, seed: string): Invitation {
    return {
      address: this.#address(user),
      inviteUrl: `${this.#home.origin}/#${INVITE_PARAMETER}=${this.#token(seed)}`,
    };
  }

  #token(seed: string): string {
    return createHmac('sha256', this.#home.key).update(seed).digest().toString('base64url', 0, 18);
  }

  #address(user: string): string {
    return formatAddress({ user, domain: this.#home.domain });
  }
}
