/** Requests to join a line, which wait for an owner. The home can neither read one nor make one. */
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import type { LineUpdate } from '../../../shared/links/api.ts';
import { ticketHashOf } from '../../../shared/links/join-code.ts';
import { HttpError } from '../../base/errors.ts';
import { tell } from '../../storage/sql/news.ts';
import type { Database } from '../../storage/sql/schema.ts';
import { requireRoom, tellLine } from './membership.ts';

export async function askToJoin(
  database: Database,
  user: string,
  { id, ticket, request }: { id: string; ticket: string; request: string },
): Promise<void> {
  const ticket_hash = await ticketHashOf(ticket);
  await database.transaction().execute(async (db) => {
    const line = db
      .selectFrom('lines')
      .select('id')
      .where((where) => where.and({ id, ticket_hash }));
    if (!(await line.executeTakeFirst())) throw new HttpError('link_unknown');
    await requireRoom(db, user, id);
    const others = db
      .selectFrom('join_requests')
      .select('user')
      .where('line', '=', id)
      .where('user', '!=', user);
    if ((await others.execute()).length >= LINK_LIMITS.joinRequests) throw new HttpError('limit_reached');
    await db
      .insertInto('join_requests')
      .values({ line: id, user, request })
      .onConflict((conflict) => conflict.columns(['user', 'line']).doUpdateSet({ request }))
      .execute();
    await tellLine(db, id);
  });
}

export async function linesAskedBy(db: Database, user: string): Promise<string[]> {
  const requests = await db.selectFrom('join_requests').select('line').where('user', '=', user).execute();
  return requests.map(({ line }) => line);
}

/**
 * Drops the requests that an update answers, and all of them if it changes the join code. Gives the approved users
 * who had really asked: nobody else can be put on a line without being invited.
 */
export async function answerRequests(db: Database, update: LineUpdate): Promise<string[]> {
  const { id, ticketHash = null, approved = [], refused = [] } = update;
  const before = await db.selectFrom('lines').select('ticket_hash').where('id', '=', id).executeTakeFirst();
  const waiting = await db.selectFrom('join_requests').select('user').where('line', '=', id).execute();
  const answered = waiting
    .map(({ user }) => user)
    .filter((user) => before?.ticket_hash !== ticketHash || [...approved, ...refused].includes(user));
  for (const user of answered) {
    await db
      .deleteFrom('join_requests')
      .where((where) => where.and({ line: id, user }))
      .execute();
    await tell(db, [user]);
    // They start afresh, if they had been invited or had left.
    if (approved.includes(user))
      await db
        .deleteFrom('line_members')
        .where((where) => where.and({ line: id, user }))
        .execute();
  }
  return answered.filter((user) => approved.includes(user));
}
