import { sql } from 'kysely';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import type { LineUpdate, Standing, StoredLine } from '../../../shared/links/api.ts';
import { HttpError } from '../../base/errors.ts';
import { flag, JOINED } from '../../storage/sql/link-tables.ts';
import type { Database } from '../../storage/sql/schema.ts';

/** The ids of the lines that a user has joined, as a subquery. */
export const linesOf = (db: Database, user: string, role: 'member' | 'owner') =>
  db
    .selectFrom('line_members')
    .select('line_members.line')
    .where('line_members.user', '=', user)
    .where('standing', 'in', JOINED)
    .where('owner', '>=', flag(role === 'owner'));

/** Those who have joined the outer query's line, apart from `user`, as a subquery. */
const othersOnLine = (db: Database, user: string) =>
  db
    .selectFrom('line_members')
    .select('line_members.user')
    .where('line_members.line', '=', sql.ref<string>('lines.id'))
    .where('line_members.user', '!=', user)
    .where('standing', 'in', JOINED);

/** The lines that nobody but `user` can manage. An owner who is only invited, has left or is disabled cannot. */
function linesOwnedOnlyBy(db: Database, user: string) {
  const otherOwners = othersOnLine(db, user)
    .innerJoin('accounts', 'accounts.user', 'line_members.user')
    .where('owner', '=', flag(true))
    .where('disabled', '=', 0);
  return db
    .selectFrom('lines')
    .select('id')
    .where('id', 'in', linesOf(db, user, 'owner'))
    .where(({ not, exists }) => not(exists(otherOwners)));
}

/** A line that nobody but `user` has joined goes with them: it would ring nobody, and count against nobody's limit. */
const deleteIfDeserted = (db: Database, user: string) =>
  db.deleteFrom('lines').where(({ not, exists }) => not(exists(othersOnLine(db, user))));

/**
 * Call this before a user's keys are erased. Only owners hold the key that signs for a line, so its last owner is
 * refused. With `force`, the line is left without an owner, and its links go on ringing the other members.
 */
export async function leaveAllLines(db: Database, user: string, force: boolean): Promise<void> {
  if (!force && (await linesOwnedOnlyBy(db, user).executeTakeFirst())) throw new HttpError('last_owner');
  await deleteIfDeserted(db, user)
    .where('id', 'in', linesOf(db, user, 'member'))
    .execute();
}

/** Written as an update for its lock: two requests cannot both take the last place under a limit. */
export async function lockUser(db: Database, user: string): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable('vaults')
    .set(({ ref }) => ({ revision: ref('revision') }))
    .where('user', '=', user)
    .executeTakeFirstOrThrow();
  if (!numUpdatedRows) throw new HttpError('unauthorized');
}

/** Gives its revision. To all but its owners, a line looks like none. */
export async function lockLine(db: Database, id: string, owner: string): Promise<number> {
  const line = await db
    .updateTable('lines')
    .set(({ ref }) => ({ revision: ref('revision') }))
    .where('id', '=', id)
    .where('id', 'in', linesOf(db, owner, 'owner'))
    .returning('revision')
    .executeTakeFirst();
  if (!line) throw new HttpError('link_unknown');
  return line.revision;
}

async function requireRoom(db: Database, user: string, id: string): Promise<void> {
  await lockUser(db, user);
  const others = await linesOf(db, user, 'member').where('line', '!=', id).execute();
  if (others.length >= LINK_LIMITS.lines) throw new HttpError('limit_reached');
}

/** Shared lines: whom to ring, and who may change what. Who can open a call is the roster's to say. */
export class SharedLines {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Those joined, and then invitations, of which any user can send any number. */
  async of(user: string): Promise<StoredLine[]> {
    const lines = await this.#db
      .selectFrom('line_members')
      .innerJoin('lines', 'lines.id', 'line_members.line')
      .select(['id', 'revision', 'roster', 'grant', 'standing'])
      .where('user', '=', user)
      .where('standing', '!=', 'left')
      .orderBy((where) => where('standing', '=', 'invited'))
      .orderBy('id')
      .limit(2 * LINK_LIMITS.lines)
      .execute();
    const members = await this.#db
      .selectFrom('line_members as other')
      .select(['other.line', 'other.user', 'other.standing'])
      .where('other.line', 'in', linesOf(this.#db, user, 'member'))
      .where('other.standing', '!=', 'invited')
      .execute();
    return lines.map((line) => ({
      ...line,
      standings: members.filter((one) => one.line === line.id).map((one) => [one.user, one.standing]),
    }));
  }

  async onDuty(line: string): Promise<string[]> {
    const members = await this.#db
      .selectFrom('line_members')
      .select('user')
      .where((where) => where.and({ line, standing: 'on_duty' }))
      .execute();
    return members.map(({ user }) => user);
  }

  /** Makes a line, with its founder on duty, or replaces its card, roster and members at once. */
  write(owner: string, { id, revision, card, roster, members }: LineUpdate): Promise<void> {
    const users = members.map(({ user }) => user);
    const stays = members.some((member) => member.user === owner && member.owner);
    if (!stays || new Set(users).size < users.length) throw new HttpError('bad_request');
    return this.#db.transaction().execute(async (db) => {
      const row = { id, card, roster, revision: revision + 1 };
      if (revision === 0) {
        await requireRoom(db, owner, id);
        const insert = db.insertInto('lines').values(row);
        const added = await insert
          .onConflict((conflict) => conflict.doNothing())
          .returning('id')
          .execute();
        if (added.length === 0) throw new HttpError('line_conflict');
      } else {
        if ((await lockLine(db, id, owner)) !== revision) throw new HttpError('line_conflict');
        await db.updateTable('lines').set(row).where('id', '=', id).execute();
      }

      const keys = await db
        .selectFrom('vaults')
        .select(['user', 'sealing_key'])
        .where('user', 'in', users)
        .execute();
      const rows = members
        .filter(({ user, sealing }) => keys.some((key) => key.user === user && key.sealing_key === sealing))
        .map(({ user, grant, owner: owns }) => {
          const standing: Standing = user === owner ? 'on_duty' : 'invited';
          return { line: id, user, grant, owner: flag(owns), standing };
        });
      const kept = rows.map(({ user }) => user);
      if (!kept.includes(owner)) throw new HttpError('bad_request');
      await db.deleteFrom('line_members').where('line', '=', id).where('user', 'not in', kept).execute();
      await db
        .insertInto('line_members')
        .values(rows)
        .onConflict((conflict) =>
          conflict
            .columns(['line', 'user'])
            .doUpdateSet(({ ref }) => ({ owner: ref('excluded.owner'), grant: ref('excluded.grant') })),
        )
        .execute();
    });
  }

  /** Whoever has left comes back only by a new invitation. A line's last owner cannot leave it. */
  stand(user: string, line: string, standing: Exclude<Standing, 'invited'>): Promise<void> {
    return this.#db.transaction().execute(async (db) => {
      if (standing !== 'left') await requireRoom(db, user, line);
      else if (await linesOwnedOnlyBy(db, user).where('id', '=', line).executeTakeFirst()) {
        throw new HttpError('last_owner');
      }
      const { numUpdatedRows } = await db
        .updateTable('line_members')
        .set({ standing })
        .where((where) => where.and({ line, user }))
        .where('standing', '!=', 'left')
        .executeTakeFirstOrThrow();
      if (!numUpdatedRows) throw new HttpError('link_unknown');
      if (standing === 'left') await deleteIfDeserted(db, user).where('id', '=', line).execute();
    });
  }

  /** Its links go with it. */
  close(owner: string, id: string): Promise<void> {
    return this.#db.transaction().execute(async (db) => {
      await lockLine(db, id, owner);
      await db.deleteFrom('lines').where('id', '=', id).execute();
    });
  }
}
