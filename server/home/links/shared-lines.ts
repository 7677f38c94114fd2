import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import type { LineUpdate, Standing, StoredLine } from '../../../shared/links/api.ts';
import { now } from '../../base/clock.ts';
import { HttpError } from '../../base/errors.ts';
import { flag } from '../../storage/sql/link-tables.ts';
import type { Database } from '../../storage/sql/schema.ts';
import { answerRequests } from './join-requests.ts';
import {
  deleteIfDeserted,
  linesOf,
  linesOwnedOnlyBy,
  lockLine,
  requireRoom,
  tellLine,
} from './membership.ts';

const dutyFor = (standing: Standing, seconds: number = LINK_LIMITS.dutySeconds) => ({
  standing,
  duty_until: standing === 'on_duty' ? now() + seconds : null,
});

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
    const requests = await this.#db
      .selectFrom('join_requests')
      .selectAll()
      .where('line', 'in', linesOf(this.#db, user, 'owner'))
      .orderBy('user')
      .execute();
    const renewed = await this.#db
      .selectFrom('line_members as other')
      .innerJoin('vaults', 'vaults.user', 'other.user')
      .select(['other.line', 'other.user', 'sealing_key as sealing', 'signing_key as signing', 'succession'])
      .where('other.line', 'in', linesOf(this.#db, user, 'owner'))
      .where('renewed', '=', flag(true))
      .execute();
    return lines.map((line) => ({
      renewed: renewed
        .filter((one) => one.line === line.id)
        .map(({ user, sealing, signing, succession }) => ({
          user,
          keys: { sealing, signing },
          succession: succession ?? '',
        })),
      ...line,
      standings: members.filter((one) => one.line === line.id).map((one) => [one.user, one.standing]),
      requests: requests
        .filter((one) => one.line === line.id)
        .map(({ user, request }) => ({ user, request })),
    }));
  }

  /** Makes a line, with its founder on duty, or replaces its card, roster and members at once. */
  write(owner: string, update: LineUpdate): Promise<void> {
    const { id, revision, card, roster, members, ticketHash = null } = update;
    const users = members.map(({ user }) => user);
    const stays = members.some((member) => member.user === owner && member.owner);
    if (!stays || new Set(users).size < users.length) throw new HttpError('bad_request');
    return this.#db.transaction().execute(async (db) => {
      const row = { id, card, roster, revision: revision + 1, ticket_hash: ticketHash };
      let approved: string[] = [];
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
        await tellLine(db, id);
        approved = await answerRequests(db, update);
        await db.updateTable('lines').set(row).where('id', '=', id).execute();
      }

      const keys = await db
        .selectFrom('vaults')
        .select(['user', 'sealing_key', 'earlier_keys'])
        .where('user', 'in', users)
        .execute();
      const rows = members.flatMap(({ user, sealing, grant, owner: owns }) => {
        const own = keys.find((key) => key.user === user);
        const renewed = own?.sealing_key !== sealing;
        if (renewed && !own?.earlier_keys?.split(' ').includes(sealing)) return [];
        const standing = user === owner ? 'on_duty' : approved.includes(user) ? 'off_duty' : 'invited';
        return { line: id, user, grant, owner: flag(owns), renewed: flag(renewed), ...dutyFor(standing) };
      });
      const kept = rows.map(({ user }) => user);
      if (!kept.includes(owner)) throw new HttpError('bad_request');
      await db.deleteFrom('line_members').where('line', '=', id).where('user', 'not in', kept).execute();
      await db
        .insertInto('line_members')
        .values(rows)
        .onConflict((conflict) =>
          conflict.columns(['line', 'user']).doUpdateSet(({ ref }) => ({
            owner: ref('excluded.owner'),
            grant: ref('excluded.grant'),
            renewed: ref('excluded.renewed'),
          })),
        )
        .execute();
      await tellLine(db, id);
    });
  }

  /** Whoever has left comes back only through an owner. A line's last owner cannot leave it. */
  stand(user: string, line: string, standing: Exclude<Standing, 'invited'>, seconds?: number): Promise<void> {
    return this.#db.transaction().execute(async (db) => {
      if (standing !== 'left') await requireRoom(db, user, line);
      else if (await linesOwnedOnlyBy(db, user).where('id', '=', line).executeTakeFirst()) {
        throw new HttpError('last_owner');
      }
      const { numUpdatedRows } = await db
        .updateTable('line_members')
        .set(dutyFor(standing, seconds))
        .where((where) => where.and({ line, user }))
        .where('standing', '!=', 'left')
        .executeTakeFirstOrThrow();
      if (!numUpdatedRows) throw new HttpError('link_unknown');
      await tellLine(db, line);
      if (standing === 'left') await deleteIfDeserted(db, user).where('id', '=', line).execute();
    });
  }

  /** Its links go with it. */
  close(owner: string, id: string): Promise<void> {
    return this.#db.transaction().execute(async (db) => {
      await lockLine(db, id, owner);
      await tellLine(db, id);
      await db.deleteFrom('lines').where('id', '=', id).execute();
    });
  }
}
