/** A line's totals for each day. No row is about one call, or names a caller, a member or a time of day. */
import { sql } from 'kysely';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { COUNTS, type DayFigures, type Figures } from '../../../shared/links/api.ts';
import { localTime } from '../../../shared/links/hours.ts';
import { DAY_SECONDS, isoTime } from '../../base/clock.ts';
import type { Database } from '../../storage/sql/schema.ts';
import { hoursOf } from './line-settings.ts';

const SUMS = [...COUNTS, 'total_wait'] as const;

/** Adds to today's totals. */
export async function count(db: Database, line: string, change: Partial<DayFigures>): Promise<void> {
  const day = localTime((await hoursOf(db, line)).zone, Date.now()).date;
  const sums = Object.fromEntries(SUMS.map((name) => [name, change[name] ?? 0])) as DayFigures;
  const wait = sums.total_wait;
  await db
    .insertInto('line_days')
    .values({ ...sums, line, day, longest_wait: wait })
    .onConflict((conflict) =>
      conflict.columns(['line', 'day']).doUpdateSet((row) => ({
        ...Object.fromEntries(SUMS.map((name) => [name, row(`line_days.${name}`, '+', sums[name])])),
        longest_wait: sql`case when line_days.longest_wait < ${wait} then ${wait} else line_days.longest_wait end`,
      })),
    )
    .execute();
}

export async function figuresOf(db: Database, line: string): Promise<Figures> {
  const { zone } = await hoursOf(db, line);
  const days = await db
    .selectFrom('line_days')
    .select(['day', ...SUMS, 'longest_wait'])
    .where('line', '=', line)
    .orderBy('day')
    .execute();
  return { zone, today: localTime(zone, Date.now()).date, days };
}

export async function eraseOldFigures(db: Database, date: number): Promise<void> {
  const oldest = isoTime(date - LINK_LIMITS.figureDays * DAY_SECONDS).slice(0, 10);
  await db.deleteFrom('line_days').where('day', '<', oldest).execute();
}
