/** Who is on duty on each line now, and which of them can be rung. */
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import type { LineStatus, Shift } from '../../../shared/links/api.ts';
import { isOpenAt } from '../../../shared/links/hours.ts';
import { now } from '../../base/clock.ts';
import { flag, JOINED } from '../../storage/sql/link-tables.ts';
import type { Database } from '../../storage/sql/schema.ts';
import type { Queues } from '../../storage/state/queues.ts';
import type { Registrations } from '../../storage/state/registrations.ts';
import { hoursFrom, settingsOf } from './line-settings.ts';
import { type OpenLink, unexpired } from './links.ts';
import { linesOf, tellLine } from './membership.ts';

/** Anyone can ask about a line. Those who do so within this time share one lookup. */
const GATHER_MS = 50;

const OFF_DUTY = { standing: 'off_duty', duty_until: null } as const;

interface Parts {
  db: Database;
  registrations: Registrations;
  queues: Queues;
}

export class Shifts {
  readonly #parts: Parts;
  readonly #db: Database;
  readonly #lookups = new Map<string, Promise<string[]>>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#db = parts.db;
  }

  /** The members on duty who have a browser that is connected, or that a push can wake. */
  ringable(line: string): Promise<string[]> {
    const lookup =
      this.#lookups.get(line) ??
      sleep(GATHER_MS).then(async () => {
        this.#lookups.delete(line);
        return (await this.#onDuty(line)).flatMap(({ user, canBeRung }) => (canBeRung ? user : []));
      });
    this.#lookups.set(line, lookup);
    return lookup;
  }

  async #hasCover(line: string): Promise<boolean> {
    return (await this.#onDuty(line)).some(({ canBeRung }) => canBeRung);
  }

  /** What a line's guest is told. */
  async statusOf(line: string, { paused, pausedUntil }: OpenLink): Promise<LineStatus> {
    const settings = await settingsOf(this.#db, line);
    if (paused) return { ...settings, state: 'closed', notBefore: Number(pausedUntil) || undefined };
    if (!isOpenAt(settings.hours, Date.now())) return { ...settings, state: 'closed', notBefore: now() };
    return { ...settings, state: (await this.ringable(line)).length > 0 ? 'open' : 'uncovered' };
  }

  async of(user: string): Promise<Shift[]> {
    const lines = await this.#lines()
      .where('id', 'in', linesOf(this.#db, user, 'member'))
      .execute();
    return Promise.all(
      lines.map(async (line) => ({
        id: line.id,
        isOpen: isOpen(line),
        onDuty: await this.#onDuty(line.id),
        waits: (await this.#parts.queues.of(line.id))
          .map(({ waitedMs }) => Math.max(0, Math.floor(waitedMs / 1000)))
          .sort((a, b) => b - a),
      })),
    );
  }

  async endDuty(line: string, user: string): Promise<void> {
    await this.#db
      .updateTable('line_members')
      .set(OFF_DUTY)
      .where((where) => where.and({ line, user, standing: 'on_duty' }))
      .execute();
    await tellLine(this.#db, line);
  }

  async endExpiredDuties(): Promise<void> {
    const db = this.#db;
    const due = db.selectFrom('line_members').select('line').distinct().where('duty_until', '<=', now());
    for (const { line } of await due.execute()) {
      await db
        .updateTable('line_members')
        .set(OFF_DUTY)
        .where('line', '=', line)
        .where('duty_until', '<=', now())
        .execute();
      await tellLine(db, line);
    }
  }

  /** Notes which open lines have nobody who can be rung. Gives the owners to alert, on one node and once each time. */
  async checkCover(): Promise<string[]> {
    const owners = new Set<string>();
    for (const line of await this.#lines().select(['uncovered_since as since', 'alerted']).execute()) {
      const isUncovered = isOpen(line) && !(await this.#hasCover(line.id));
      const update = this.#db.updateTable('lines').where('id', '=', line.id);
      if (isUncovered !== (line.since !== null)) {
        await update.set({ uncovered_since: isUncovered ? now() : null, alerted: null }).execute();
      } else if (isUncovered && !line.alerted && now() - Number(line.since) >= LINK_LIMITS.uncoveredSeconds) {
        const first = update.set({ alerted: flag(true) }).where('alerted', 'is', null);
        if (await first.returning('id').executeTakeFirst())
          for (const { user } of await this.#ownersOf(line.id)) owners.add(user);
      }
      // SQLite answers at once, and calls must not wait for all the lines.
      await setImmediate();
    }
    return [...owners];
  }

  #lines() {
    return this.#db
      .selectFrom('lines')
      .select(({ exists, selectFrom }) => [
        'id',
        'hours',
        exists(
          selectFrom('links')
            .select('alias')
            .whereRef('links.line', '=', 'lines.id')
            .where('paused', '=', flag(false))
            .where(unexpired),
        ).as('hasLink'),
      ]);
  }

  #ownersOf(line: string) {
    return this.#db
      .selectFrom('line_members')
      .select('user')
      .where((where) => where.and({ line, owner: flag(true) }))
      .where('standing', 'in', JOINED)
      .execute();
  }

  async #onDuty(line: string): Promise<Shift['onDuty']> {
    const rows = await this.#db
      .selectFrom('line_members')
      .innerJoin('accounts', 'accounts.user', 'line_members.user')
      .leftJoin('devices', (join) =>
        join.onRef('devices.user', '=', 'accounts.user').on('kind', '=', 'browser').on('disabled', '=', 0),
      )
      .leftJoin('push_subscriptions', 'push_subscriptions.device', 'devices.id')
      .select(['accounts.user', 'duty_until', 'devices.id as browser', 'push_subscriptions.device as pushed'])
      .where('line', '=', line)
      .where('standing', '=', 'on_duty')
      .orderBy('accounts.user')
      .execute();
    const members = new Map(rows.map(({ user, duty_until }) => [user, Number(duty_until)]));
    return Promise.all(
      [...members].map(async ([user, until]) => {
        const browsers = rows.filter((row) => row.user === user);
        const isConnected = async () =>
          (await this.#parts.registrations.of(user)).some(({ device }) =>
            browsers.some(({ browser }) => browser === device),
          );
        return { user, until, canBeRung: browsers.some(({ pushed }) => pushed) || (await isConnected()) };
      }),
    );
  }
}

const isOpen = ({ hours, hasLink }: { hours: string | null; hasLink: unknown }) =>
  Boolean(hasLink) && isOpenAt(hoursFrom(hours), Date.now());

export async function uncoveredLines(db: Database): Promise<number> {
  return (await db.selectFrom('lines').select('id').where('uncovered_since', 'is not', null).execute())
    .length;
}
