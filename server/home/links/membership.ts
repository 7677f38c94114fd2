/** Who belongs to which line, as subqueries, checks and locks. */
import { sql } from 'kysely';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { HttpError } from '../../base/errors.ts';
import { flag, JOINED } from '../../storage/sql/link-tables.ts';
import { tell } from '../../storage/sql/news.ts';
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
export function linesOwnedOnlyBy(db: Database, user: string) {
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
export const deleteIfDeserted = (db: Database, user: string) =>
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

/** To all but its members, a line looks like none. */
export async function requireMember(db: Database, user: string, id: string, role: 'member' | 'owner') {
  const line = await linesOf(db, user, role).where('line', '=', id).executeTakeFirst();
  if (!line) throw new HttpError('link_unknown');
}

export const isInvited = async (db: Database, user: string): Promise<boolean> =>
  Boolean(
    await everyoneOn(db)
      .where((where) => where.and({ user, standing: 'invited' }))
      .executeTakeFirst(),
  );

const everyoneOn = (db: Database) => db.selectFrom('line_members').select('user');

/** Also those who are only invited. */
export const tellLine = (db: Database, line: string) => tell(db, everyoneOn(db).where('line', '=', line));

export async function requireRoom(db: Database, user: string, id: string): Promise<void> {
  await lockUser(db, user);
  const others = await linesOf(db, user, 'member').where('line', '!=', id).execute();
  const asked = await db
    .selectFrom('join_requests')
    .select('line')
    .where('user', '=', user)
    .where('line', '!=', id)
    .execute();
  if (others.length + asked.length >= LINK_LIMITS.lines) throw new HttpError('limit_reached');
}
