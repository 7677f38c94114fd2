/** A line's opening hours. The home refuses calls outside them, and the guest's page says when the line opens again. */
import * as z from 'zod/mini';
import { LINK_LIMITS } from '../base/limits.ts';

export const DAY_MINUTES = 1440;
const MINUTE_MS = 60_000;
/** Clocks change on the hour or the half hour. */
const STEP_MINUTES = 30;
const SEARCHED_DAYS = 60;

const minuteOfDay = z.int().check(z.gte(0), z.lt(DAY_MINUTES));

/** One that does not end after its start runs into the next day, so `[0, 0]` is a whole day. */
const opening = z.tuple([minuteOfDay, minuteOfDay]);

export const hours = z.object({
  /** A name from the IANA time zone database. */
  zone: z.string().check(z.maxLength(64), z.refine(isZone)),
  /** Monday first. */
  week: z.array(z.array(opening).check(z.maxLength(LINK_LIMITS.openings))).check(z.length(7)),
  /** The line is closed from midnight to midnight on these dates. */
  holidays: z.array(z.iso.date()).check(z.maxLength(LINK_LIMITS.holidays)),
});

export type Hours = z.infer<typeof hours>;
export type Opening = z.infer<typeof opening>;

export const ALWAYS_OPEN: Hours = { zone: 'UTC', week: Array(7).fill([[0, 0]]), holidays: [] };

/** Making one is slow. There are only so many zones, once their case is ignored. */
const formats = new Map<string, Intl.DateTimeFormat>();

function formatIn(zone: string): Intl.DateTimeFormat {
  const name = zone.toLowerCase();
  const format =
    formats.get(name) ??
    new Intl.DateTimeFormat('en-US', {
      ...{ timeZone: zone, hourCycle: 'h23', year: 'numeric', month: '2-digit' },
      ...{ day: '2-digit', hour: 'numeric', minute: 'numeric' },
    });
  formats.set(name, format);
  return format;
}

/** An old browser may lack a zone that the home has. */
export function isZone(zone: string): boolean {
  try {
    return Boolean(formatIn(zone));
  } catch {
    return false;
  }
}

/** What a clock and a calendar in that zone show. */
export function localTime(zone: string, ms: number) {
  const parts = Object.fromEntries(
    formatIn(zone)
      .formatToParts(ms)
      .map(({ type, value }) => [type, value]),
  );
  const date = `${parts.year}-${parts.month}-${parts.day}`;
  const minute = Number(parts.hour) * 60 + Number(parts.minute);
  return { date, minute, weekday: (new Date(date).getUTCDay() + 6) % 7 };
}

function covers({ week, holidays }: Hours, { date, weekday, minute }: ReturnType<typeof localTime>): boolean {
  if (holidays.includes(date)) return false;
  const [today = [], yesterday = []] = [week[weekday], week[(weekday + 6) % 7]];
  return (
    today.some(([from, to]) => minute >= from && (to <= from || minute < to)) ||
    yesterday.some(([from, to]) => to <= from && minute < to)
  );
}

export const isOpenAt = (line: Hours, ms: number): boolean => covers(line, localTime(line.zone, ms));

/** The first moment from `ms` on at which the line is open. Gives nothing if that is more than two months away. */
export function nextOpening(line: Hours, ms: number): number | undefined {
  for (let at = ms; at < ms + SEARCHED_DAYS * DAY_MINUTES * MINUTE_MS; ) {
    const local = localTime(line.zone, at);
    if (covers(line, local)) return at;
    const starts = (line.week[local.weekday] ?? []).map(([from]) => from - local.minute);
    const minutes = Math.min(
      STEP_MINUTES - (local.minute % STEP_MINUTES),
      ...starts.filter((wait) => wait > 0),
    );
    at += minutes * MINUTE_MS - (at % MINUTE_MS);
  }
  return undefined;
}
