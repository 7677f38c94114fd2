import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ALWAYS_OPEN, hours, isOpenAt, nextOpening } from './hours.ts';

const only = (weekday, ...openings) =>
  Array.from({ length: 7 }, (_, day) => (day === weekday ? openings : []));
const SATURDAY_NIGHT = { zone: 'Europe/London', week: only(5, [22 * 60, 6 * 60]), holidays: ['2027-12-26'] };

test.each([
  ['2027-01-02T21:59Z', false],
  ['2027-01-02T22:00Z', true],
  ['2027-01-03T05:59Z', true],
  ['2027-01-03T06:00Z', false],
  // The clocks go forward in this night.
  ['2027-03-28T04:59Z', true],
  ['2027-03-28T05:00Z', false],
  // The Sunday is a holiday.
  ['2027-12-25T23:59Z', true],
  ['2027-12-26T00:00Z', false],
])('a line for Saturday nights at %s: open is %s', (time, open) => {
  expect(isOpenAt(SATURDAY_NIGHT, Date.parse(time))).toBe(open);
});

test('the next opening is the first open minute, across changes of the clocks', () => {
  const minute = fc.integer({ min: 0, max: 1439 });
  const zone = fc.constantFrom('Europe/London', 'Australia/Lord_Howe', 'Asia/Kathmandu', 'America/Santiago');
  const start = fc.constantFrom('2027-03-26', '2027-04-02', '2027-09-03', '2027-10-01', '2027-10-29');
  fc.assert(
    fc.property(zone, start, minute, minute, (zone, start, from, to) => {
      const line = { zone, week: only(6, [from, to]).with(0, [[600, 660]]), holidays: [] };
      let open = Date.parse(start);
      while (!isOpenAt(line, open)) open += 60_000;
      expect(nextOpening(line, Date.parse(start) + 1234)).toBe(open);
    }),
    { seed: 5545, numRuns: 25 },
  );
  expect(nextOpening({ ...ALWAYS_OPEN, week: only(0) }, Date.now())).toBeUndefined();
});

test.each([{ zone: 'Oceania/Airstrip_One' }, { holidays: ['2027-02-30'] }, { week: only(0, [0, 1440]) }])(
  'hours with %j are refused',
  (fault) => expect(hours.safeParse({ ...ALWAYS_OPEN, ...fault }).success).toBe(false),
);
