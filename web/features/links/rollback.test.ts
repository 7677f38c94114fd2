/** A home that serves an earlier roster or card than was seen. */
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startHome } from '../../../server/testing/home.ts';
import { MESSAGE_LIMITS } from '../../../shared/base/limits.ts';
import { formatLink } from '../../../shared/links/link.ts';
import { WEEK_SECONDS } from '../../../shared/messages/api.ts';
import { fetchCard } from '../../entries/guest/card.ts';
import { openVisit } from '../../entries/guest/visit.ts';
import { leave } from '../messages/testing/guests.ts';
import { lineWith, personAt } from './testing/people.ts';

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
  const real = fetch;
  vi.stubGlobal('fetch', (path, options) => real(new URL(path, home.url), options));
});
afterAll(() => home.close());

const isStale = async (link) => (await openVisit(new URL(formatLink('https://x', link)))).isStale;

test('a member and a guest who have seen a removal refuse what came before it', async () => {
  const [owner, member, removed] = [await personAt(home), await personAt(home), await personAt(home)];
  const { id, alias } = await lineWith(owner, member, removed);
  await member.data.setDuty(await member.line(), true);
  const { db } = home.domain;
  const [line, members] = [
    await db.selectFrom('lines').selectAll().where('id', '=', id).executeTakeFirst(),
    await db.selectFrom('line_members').selectAll().where('line', '=', id).execute(),
  ];
  await owner.data.remove(id, removed.user);
  const [link] = (await member.line()).links;
  const { sealing } = await fetchCard(link);

  await db.updateTable('lines').set(line).where('id', '=', id).execute();
  await db.deleteFrom('line_members').where('line', '=', id).execute();
  await db.insertInto('line_members').values(members).execute();
  expect([(await member.line()).stale, (await fetchCard(link)).sealing]).toEqual([true, sealing]);
  await expect(member.finds(alias, id)).rejects.toThrow('bad_hello');
  await owner.data.review(await owner.line(), [member.user]);
  expect((await member.finds(alias, id)).keys[0].public.sealing).toBe((await fetchCard(link)).sealing);
});

test('a card goes stale while its owner is away, still takes messages, and is renewed by a visit', async () => {
  const owner = await personAt(home);
  await owner.data.addLink('Poster', '');
  const [link] = owner.data.overview.links;
  expect(await isStale(link)).toBe(true);
  await owner.inbox();
  const start = Date.now();
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const after = (weeks) => vi.setSystemTime(start + weeks * WEEK_SECONDS * 1000);
  after(MESSAGE_LIMITS.datedWeeks - 1);
  expect(await isStale(link)).toBe(false);
  after(MESSAGE_LIMITS.datedWeeks);
  expect(await isStale(link)).toBe(true);
  await leave(link, 'A tip');
  expect((await owner.inbox()).state.conversations).toHaveLength(1);
  expect(await isStale(link)).toBe(false);
});
