import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { GUEST_ROUTES, LINK_ROUTES } from '../../../shared/links/api.ts';
import { ALWAYS_OPEN } from '../../../shared/links/hours.ts';
import { now } from '../../base/clock.ts';
import { createQueues } from '../../storage/state/queues.ts';
import { inMemory } from '../../storage/state/quotas.ts';
import { createRegistrations } from '../../storage/state/registrations.ts';
import { createReplayMemory } from '../../storage/state/replay.ts';
import { startHome } from '../../testing/home.ts';
import { withServers } from '../../testing/stores.ts';
import { Bars } from './bars.ts';
import { Shifts, uncoveredLines } from './shifts.ts';
import { guest, lineOf, member } from './testing/people.ts';

const PATIENT = { timeout: 20_000 };
const NEVER_OPEN = { ...ALWAYS_OPEN, week: Array(7).fill([]) };

function runsAHelpline(cluster) {
  let home;
  beforeAll(async () => {
    home = await startHome('minitrue.test', '', cluster);
  });
  afterAll(() => home.close());

  const statusOf = async (alias, isVisit = undefined) =>
    (await (await home.api(GUEST_ROUTES.card, { body: { alias, isVisit } })).json()).line;
  const shiftOf = async ({ ask }) => (await (await ask(LINK_ROUTES.shifts, undefined, 'GET')).json())[0];

  test('a closed tab is no cover, and the owners are alerted once', async () => {
    const owner = await member(home);
    const { alias } = await lineOf(owner);
    const phone = await owner.browser();
    expect([(await statusOf(alias)).state, (await shiftOf(owner)).onDuty[0].canBeRung]).toEqual([
      'open',
      true,
    ]);
    phone.close();
    await expect.poll(async () => (await statusOf(alias)).state).toBe('uncovered');
    const { db } = home.domain;
    await expect.poll(() => uncoveredLines(db), PATIENT).toBe(1);

    // Two nodes look at the same moment, a minute later.
    await db
      .updateTable('lines')
      .set({ uncovered_since: now() - LINK_LIMITS.uncoveredSeconds })
      .execute();
    const node = new Shifts({ db, registrations: createRegistrations(), queues: createQueues() });
    expect((await Promise.all([node.checkCover(), node.checkCover()])).flat()).toEqual([owner.user]);
    await owner.browser();
    await expect.poll(() => uncoveredLines(db), PATIENT).toBe(0);
  }, 60_000);

  test('a duty and a pause end by themselves, and an owner can end a duty', async () => {
    const [owner, other] = [await member(home), await member(home)];
    const { id, alias } = await lineOf(owner, other);
    await other.stand(id, 'on_duty');
    const { until } = (await shiftOf(other)).onDuty.find(({ user }) => user === other.user);
    expect(until - now()).toBeCloseTo(LINK_LIMITS.dutySeconds, -2);
    await owner.ask(LINK_ROUTES.endDuty, { id, member: other.user });
    await owner.ask(LINK_ROUTES.standing, { id, standing: 'on_duty', seconds: 2 });
    await other.ask(LINK_ROUTES.pause, { alias, paused: true, seconds: 2 });
    expect(await shiftOf(other)).toMatchObject({ isOpen: false, onDuty: [{ user: owner.user }] });
    expect(await statusOf(alias)).toMatchObject({ state: 'closed', notBefore: expect.any(Number) });
    await expect.poll(() => shiftOf(other), PATIENT).toMatchObject({ isOpen: true, onDuty: [] });
  }, 60_000);

  test('outside its hours a line rings nobody, and counts visits and calls by the day of its own zone', async () => {
    const owner = await member(home);
    const [{ id, alias }, phone] = [await lineOf(owner), await owner.browser()];
    const hours = { ...NEVER_OPEN, zone: 'Pacific/Kiritimati' };
    await owner.ask(LINK_ROUTES.settings, { id, hours }, 'PUT');
    await owner.ask(LINK_ROUTES.settings, { id, texts: 'sealed' }, 'PUT');
    expect(await statusOf(alias, true)).toMatchObject({ state: 'closed', hours, texts: 'sealed' });
    await statusOf(alias);
    expect([(await (await (await guest(home, alias)).dial()).final()).status, phone.rings()]).toEqual([
      480, 0,
    ]);
    const day = new Date(Date.now() + 14 * 3_600_000).toISOString().slice(0, 10);
    await expect
      .poll(async () => (await owner.ask(LINK_ROUTES.figures, { id })).json())
      .toMatchObject({ today: day, days: [{ day, out_of_hours: 2, offered: 0 }] });
    expect(await statusOf(await owner.link())).toBeUndefined();
  });
}

runsAHelpline(false);
withServers('in PostgreSQL and Redis', () => runsAHelpline({}));

test('a bar holds for one network on one line, for an hour from the last call that was barred', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const isShared = (address) => address === '192.0.2.1';
  const bars = new Bars({ memory: createReplayMemory(), createLimiter: inMemory, isShared });
  const [token, again] = [await bars.tokenFor('a', '2001:db8::1'), await bars.tokenFor('a', '2001:db8::1')];
  expect([token === again, await bars.tokenFor('a', '192.0.2.1')]).toEqual([false, undefined]);
  await expect(bars.bar('b', token)).rejects.toThrow('outdated');
  await bars.bar('a', token);
  vi.advanceTimersByTime(30 * 60_000);
  await bars.bar('a', await bars.tokenFor('a', '2001:db8::1'));
  vi.advanceTimersByTime(59 * 60_000);
  await bars.bar('a', token);
  const asked = [
    ['a', '2001:db8::2'],
    ['a', '2001:db8:1::1'],
    ['b', '2001:db8::1'],
  ];
  expect(await Promise.all(asked.map((one) => bars.has(...one)))).toEqual([true, false, false]);
  vi.advanceTimersByTime(2 * 60_000);
  expect(await bars.has('a', '2001:db8::1')).toBe(false);
  vi.advanceTimersByTime(14 * 3_600_000);
  await expect(bars.bar('a', token)).rejects.toThrow('outdated');
});
