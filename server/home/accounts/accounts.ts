import { type Selectable, type SelectQueryBuilder, sql } from 'kysely';
import type { NewDevice } from '../../../shared/api/account.ts';
import type { AccountSummary, Invitation, UserPage, UserQuery } from '../../../shared/api/admin.ts';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { formatAddress, readAddress } from '../../../shared/base/address.ts';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { now } from '../../base/clock.ts';
import { sha256 } from '../../base/hashes.ts';
import { tell } from '../../storage/sql/news.ts';
import type { Database, Tables } from '../../storage/sql/schema.ts';
import { scrub } from '../../storage/sql/scrub.ts';
import { wrapping } from '../keys/wrapping.ts';
import { leaveAllLines } from '../links/membership.ts';
import { type Device, enrol, ROWS_PER_INSERT } from './devices.ts';
import { orderHangUps } from './hang-ups.ts';
import { type Home, hashesOf, invitationOf, invite } from './invitations.ts';
import { noSuchUser, requireUser, UserError } from './names.ts';

export type { Invitation };

type AccountRows = SelectQueryBuilder<Tables, 'accounts', Selectable<Tables['accounts']>>;

/** Whether the user in `column` is not disabled. It looks at one account, where `in` would list them all first. */
export const isEnabled = (column: `${keyof Tables}.user`) =>
  sql<boolean>`exists (select 1 from accounts where accounts."user" = ${sql.ref(column)} and disabled = 0)`;

/**
 * The home answers OPAQUE's first message for anyone. With a record from an old copy of the database, that answer and
 * the password of the time would open the old vault.
 */
export const opaqueRecords = (masterSecret: string) => wrapping(masterSecret, 'sotto opaque records v1');

export const verifiedBy = async (record: string, masterSecret: string) => ({
  opaque_record: await opaqueRecords(masterSecret).wrap(record),
  sign_in_hash: sha256(record),
});

/** Accounts, their one-time invitations, and signing in. */
export class Accounts {
  readonly #db: Database;
  readonly #home: Home;

  constructor(db: Database, home: Home) {
    this.#db = db;
    this.#home = home;
  }

  async add(name: string): Promise<Invitation> {
    return (await this.addAll([name]))[0] as Invitation;
  }

  /** All of them, or none. */
  async addAll(names: string[]): Promise<Invitation[]> {
    const users = names.map((name) => requireUser(name, this.#home.domain));
    return this.#db.transaction().execute(async (db) => {
      const invitations = [];
      for (let first = 0; first < users.length; first += ROWS_PER_INSERT) {
        const batch = users.slice(first, first + ROWS_PER_INSERT);
        const added = await db
          .insertInto('accounts')
          .values(batch.map((user) => ({ user })))
          .onConflict((conflict) => conflict.doNothing())
          .returning('user')
          .execute();
        if (added.length < batch.length)
          throw new UserError('user_exists', 'That user exists. "sotto user reset" makes a new invitation.');
        invitations.push(...(await invite(db, this.#home, batch)));
      }
      return invitations;
    });
  }

  /**
   * Ends the password, the keys and vault, every signed-in browser with its calls, and any earlier invitation.
   * Phones keep working, and a disabled account stays so. The last owner of a line is refused without `force`.
   */
  reset(name: string, { force = false } = {}): Promise<Invitation> {
    return this.#change(name, { sign_in_hash: null, opaque_record: null }, async (db, user) => {
      await orderHangUps(db, await devicesOf(db, user, ['browser']));
      await db.deleteFrom('devices').where('user', '=', user).where('kind', '=', 'browser').execute();
      await leaveAllLines(db, user, force);
      await db.deleteFrom('vaults').where('user', '=', user).execute();
      await db.deleteFrom('invitations').where('user', '=', user).execute();
      return (await invite(db, this.#home, [user]))[0] as Invitation;
    });
  }

  /** Ends the user's calls, and refuses their password, invitation and devices. Nothing is lost. Gives the address. */
  disable(name: string): Promise<string> {
    return this.#change(name, { disabled: 1 }, async (db, user) => {
      await orderHangUps(db, await devicesOf(db, user));
      return this.#address(user);
    });
  }

  enable(name: string): Promise<string> {
    return this.#change(name, { disabled: 0 }, async (db, user) => {
      const devices = db.selectFrom('devices').select('id').where('user', '=', user);
      await db.deleteFrom('hang_ups').where('device', 'in', devices).execute();
      return this.#address(user);
    });
  }

  /**
   * Ends the user's calls, and erases the account and every row that refers to it. Gives the address. The last
   * owner of a line is refused without `force`.
   */
  async remove(name: string, { force = false } = {}): Promise<string> {
    const address = await this.#change(name, { disabled: 1 }, async (db, user) => {
      await orderHangUps(db, await devicesOf(db, user));
      await leaveAllLines(db, user, force);
      await db.deleteFrom('accounts').where('user', '=', user).execute();
      return this.#address(user);
    });
    await scrub(this.#db);
    return address;
  }

  list(): Promise<AccountSummary[]> {
    return this.#summaries(this.#db.selectFrom('accounts').selectAll());
  }

  async search({ search, page: wanted }: UserQuery): Promise<UserPage> {
    const size = ACCOUNT_LIMITS.usersPerPage;
    const found = this.#db.selectFrom('accounts').where(matching(search, this.#home.domain));
    const { count } = await found.select(({ fn }) => fn.countAll().as('count')).executeTakeFirstOrThrow();
    const matches = Number(count);
    const pages = Math.max(1, Math.ceil(matches / size));
    const page = Math.min(wanted, pages - 1);
    const shown = found
      .selectAll()
      .orderBy('user')
      .limit(size)
      .offset(page * size);
    return { users: matches > 0 ? await this.#summaries(shown) : [], page, pages, matches };
  }

  /** Devices are counted only for the accounts that are `chosen`, and not for those that its offset skips. */
  async #summaries(chosen: AccountRows): Promise<AccountSummary[]> {
    const rows = await this.#db
      .selectFrom(chosen.as('chosen'))
      .select(({ selectFrom }) => [
        'user',
        'sign_in_hash',
        'disabled',
        selectFrom('devices')
          .select(({ fn }) => fn.countAll().as('count'))
          .whereRef('devices.user', '=', 'chosen.user')
          .as('devices'),
      ])
      .orderBy('user')
      .execute();
    return rows.map((row) => ({
      address: this.#address(row.user),
      state: row.disabled ? 'disabled' : row.sign_in_hash ? 'active' : 'invited',
      devices: Number(row.devices),
    }));
  }

  /** Shows a user's unused invitation again, and starts its lifetime anew. */
  async renewInvitation(user: string): Promise<Invitation | undefined> {
    const row = await this.#db
      .updateTable('invitations')
      .set({ expires: now() + ACCOUNT_LIMITS.invitationSeconds })
      .where('user', '=', user)
      .returning('seed')
      .executeTakeFirst();
    return row && invitationOf(this.#home, user, row.seed);
  }

  /** The address that an invitation is for. */
  async invited(token: string): Promise<string | undefined> {
    const row = await this.#db
      .selectFrom('invitations')
      .select('user')
      .where('token_hash', 'in', hashesOf(token))
      .where('expires', '>', now())
      .where(isEnabled('invitations.user'))
      .executeTakeFirst();
    return row && this.#address(row.user);
  }

  async accept(token: string, record: string, device?: NewDevice): Promise<DeviceCredentials | undefined> {
    const verifier = await verifiedBy(record, this.#home.key);
    return this.#db.transaction().execute(async (db) => {
      const row = await db
        .deleteFrom('invitations')
        .where('token_hash', 'in', hashesOf(token))
        .where('expires', '>', now())
        .where(isEnabled('invitations.user'))
        .returning('user')
        .executeTakeFirst();
      if (!row) return undefined;
      await db.updateTable('accounts').set(verifier).where('user', '=', row.user).execute();
      return enrol(db, row.user, this.#home.domain, 'browser', device);
    });
  }

  /** `verifier` is what `Logins` gave for the password. The user's other browsers are told. */
  signIn(user: string, verifier: string, device?: NewDevice): Promise<DeviceCredentials | undefined> {
    return this.#db.transaction().execute(async (db) => {
      // Written as an update for its lock: a reset cannot slip between this check and the new device.
      const { numUpdatedRows } = await db
        .updateTable('accounts')
        .set({ sign_in_hash: sha256(verifier) })
        .where('user', '=', user)
        .where('sign_in_hash', '=', sha256(verifier))
        .where('disabled', '=', 0)
        .executeTakeFirstOrThrow();
      if (!numUpdatedRows) return undefined;
      await db.updateTable('devices').set({ later_sign_in: Date.now() }).where('user', '=', user).execute();
      await tell(db, [user]);
      return enrol(db, user, this.#home.domain, 'browser', device);
    });
  }

  async isDisabled(user: string): Promise<boolean> {
    const account = this.#db.selectFrom('accounts').select('disabled').where('user', '=', user);
    return Boolean((await account.executeTakeFirst())?.disabled);
  }

  /** The update comes first, for its lock: no sign-in adds a device while `work` runs. */
  async #change<T>(
    name: string,
    values: { sign_in_hash: null; opaque_record: null } | { disabled: number },
    work: (db: Database, user: string) => Promise<T>,
  ): Promise<T> {
    const user = requireUser(name, this.#home.domain);
    return this.#db.transaction().execute(async (db) => {
      const { numUpdatedRows } = await db
        .updateTable('accounts')
        .set(values)
        .where('user', '=', user)
        .executeTakeFirstOrThrow();
      if (!numUpdatedRows) throw noSuchUser();
      return work(db, user);
    });
  }

  #address(user: string): string {
    return formatAddress({ user, domain: this.#home.domain });
  }
}

/** Part of a name matches every name that holds it, and a whole address only its user. The domain is never searched. */
function matching(search: string, domain: string) {
  if (search.trim() === '') return sql<boolean>`true`;
  const address = readAddress(search, domain);
  if (address?.domain !== domain) return sql<boolean>`false`;
  if (search.includes('@')) return sql<boolean>`"user" = ${address.user}`;
  // Of the characters that a name may have, only _ means something to LIKE.
  return sql<boolean>`"user" like ${`%${address.user.replaceAll('_', '!_')}%`} escape '!'`;
}

async function devicesOf(
  db: Database,
  user: string,
  kinds: Device['kind'][] = ['browser', 'phone'],
): Promise<string[]> {
  const rows = await db
    .selectFrom('devices')
    .select('id')
    .where('user', '=', user)
    .where('kind', 'in', kinds)
    .execute();
  return rows.map(({ id }) => id);
}
