import { expect, onTestFinished, test } from 'vitest';
import { DAY_SECONDS } from '../../base/clock.ts';
import { createLog } from '../../base/log.ts';
import { Generations } from '../../home/keys/generations.ts';
import { passTime, setClock } from '../../testing/clocks.ts';
import { startHome } from '../../testing/home.ts';
import { checkJump } from '../doctor/clock.ts';
import { advanceRecord, TrustedDate } from './trusted-date.ts';

const YEAR = 365 * DAY_SECONDS;

test('a small step of the clock is believed at once, a jump after a day, and a second jump a day later', () => {
  expect(advanceRecord({ date: 0 }, 60, 3000)).toEqual({ date: 3000 });
  const doubted = advanceRecord({ date: 0 }, 60, YEAR + 60);
  expect(doubted.date).toBe(60);
  expect(advanceRecord(doubted, 60, 120)).toEqual({ date: 120 });
  expect(advanceRecord(doubted, DAY_SECONDS - 1, YEAR + DAY_SECONDS + 59).date).toBe(DAY_SECONDS + 59);
  expect(advanceRecord(doubted, DAY_SECONDS, YEAR + DAY_SECONDS + 60)).toEqual({
    date: YEAR + DAY_SECONDS + 60,
  });
  expect(advanceRecord(doubted, DAY_SECONDS, 2 * YEAR).date).toBe(YEAR + DAY_SECONDS + 60);
});

test('a server that starts with its clock a year ahead erases nothing for a day, and the doctor says why', async () => {
  const home = await startHome('minitrue.org');
  onTestFinished(() => home.close());
  const generations = new Generations(home.domain);
  const isKept = async () => (await generations.all()).some(({ number }) => number === 0);
  await generations.rotate();
  expect(await checkJump(home.domain.folder)).toEqual([]);

  setClock(YEAR);
  await home.restart();
  await home.restart();
  expect(await isKept()).toBe(true);
  expect(home.logs.join('')).toContain('The clock jumped 365 days forward');
  expect(await checkJump(home.domain.folder)).toMatchObject([{ state: 'warning', code: 'clock_jump' }]);

  const date = await TrustedDate.open(home.domain.folder, createLog({ write() {} }));
  passTime(DAY_SECONDS);
  await date.save();
  await home.restart();
  expect(await isKept()).toBe(false);
  expect(await checkJump(home.domain.folder)).toEqual([]);
});
