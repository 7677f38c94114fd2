/** A line's figures as rows, for the chart, the table and the CSV file. */
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { COUNTS, type Figures } from '../../../shared/links/api.ts';

const DAY_MS = 86_400_000;

export const COLUMNS = [...COUNTS, 'average_wait_seconds', 'longest_wait_seconds'] as const;

export type Row = Record<(typeof COLUMNS)[number], number> & { day: string };

/** One for each of the last `length` days, the oldest first. */
export function rowsOf({ today, days }: Figures, length: number): Row[] {
  return Array.from({ length }, (_, index) => {
    const day = new Date(Date.parse(today) - (length - 1 - index) * DAY_MS).toISOString().slice(0, 10);
    const stored = days.find((one) => one.day === day);
    return {
      ...Object.fromEntries(COUNTS.map((name) => [name, stored?.[name] ?? 0])),
      day,
      average_wait_seconds: stored?.offered ? Math.round(stored.total_wait / stored.offered) : 0,
      longest_wait_seconds: stored?.longest_wait ?? 0,
    } as Row;
  });
}

/** From the first day that has figures. Every cell is made here, from a date or a number, so none needs quoting. */
export function csvOf(figures: Figures): string {
  const first = figures.days[0]?.day ?? figures.today;
  const rows = rowsOf(figures, LINK_LIMITS.figureDays).filter(({ day }) => day >= first);
  const lines = [
    ['day', ...COLUMNS],
    ...rows.map((row) => [row.day, ...COLUMNS.map((name) => Number(row[name]))]),
  ];
  return lines.map((cells) => `${cells.join(',')}\r\n`).join('');
}
