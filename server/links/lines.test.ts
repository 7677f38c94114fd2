import { afterAll, beforeAll, expect, test } from 'vitest';
import { createAccountKeys } from '../../shared/call-keys/account-keys.ts';
import { GUEST_ROUTES, LINK_LIMITS, LINK_ROUTES } from '../../shared/links/api.ts';
import { foundLine } from '../../shared/links/line.ts';
import { withMember, withoutMember } from '../../shared/links/roster.ts';
import { startHome } from '../testing/home.ts';
import { lineOf, member } from './testing/people.ts';

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
});
afterAll(() => home.close());

const people = (count) => Promise.all(Array.from({ length: count }, () => member(home)));
const status = async (response) => (await response).status;
const works = async (alias) => (await home.api(GUEST_ROUTES.card, { body: { alias } })).ok;

test('owners change a line, members pause its links, and to anyone else it does not exist', async () => {
  const [owner, joined, invited, stranger] = await people(4);
  const { line, id, alias } = await lineOf(owner, joined, invited);
  await joined.stand(id, 'off_duty');
  const tries = async (person) => {
    const members = [{ user: person.user, keys: person.keys.public, owner: true }];
    return [
      await status(person.ask(LINK_ROUTES.pause, { alias, paused: true })),
      await status(person.ask(LINK_ROUTES.links, { line: id })),
      await status(person.write({ ...line, roster: { ...line.roster, members } }, 1)),
      await status(person.ask(LINK_ROUTES.revoke, { alias })),
      await status(person.ask(LINK_ROUTES.close, { id })),
    ];
  };
  expect(await tries(stranger)).toEqual([404, 404, 404, 404, 404]);
  expect(await tries(invited)).toEqual([404, 404, 404, 404, 404]);
  expect(await status(stranger.stand(id, 'on_duty'))).toBe(404);
  expect([await works(alias), await stranger.holdings()]).toEqual([true, { links: [], lines: [] }]);
  expect(await tries(joined)).toEqual([200, 404, 404, 404, 404]);
  expect(await works(alias)).toBe(false);
  expect(await tries(owner)).toEqual([200, 200, 200, 200, 200]);
  expect(await owner.holdings()).toEqual({ links: [], lines: [] });
});

test("nobody else can pause or revoke a person's link, and a desk phone can make none", async () => {
  const [owner, other] = await people(2);
  const alias = await owner.link();
  expect(await status(other.ask(LINK_ROUTES.pause, { alias, paused: true }))).toBe(404);
  expect(await status(other.ask(LINK_ROUTES.revoke, { alias }))).toBe(404);
  const as = await home.domain.devices.addPhone(owner.user);
  expect(await status(home.api(LINK_ROUTES.revoke, { as, body: { alias } }))).toBe(401);
  expect(await works(alias)).toBe(true);
});

test('of two changes to one revision one wins, and a removed member loses the line but its links stay', async () => {
  const [owner, leaver] = await people(2);
  const { line, id, alias } = await lineOf(owner, leaver);
  await leaver.stand(id, 'on_duty');
  const next = { ...line, roster: await withoutMember(line.roster, leaver.user) };
  const race = await Promise.all([status(owner.write(next, 1)), status(owner.write(next, 1))]);
  expect([...race.sort(), await status(owner.write(next, 0))]).toEqual([200, 409, 409]);
  expect([await leaver.holdings(), await works(alias)]).toEqual([{ links: [], lines: [] }, true]);
  expect(await home.domain.lines.onDuty(id)).toEqual([owner.user]);
});

test('inviting a name does not show whether it exists, and nobody is put on duty by another', async () => {
  const [owner, real] = await people(2);
  const { line, id } = await lineOf(owner, real, { user: 'nobody', keys: await createAccountKeys() });
  const standings = async () => Object.fromEntries((await owner.holdings()).lines[0].standings);
  expect(await standings()).toEqual({ [owner.user]: 'on_duty' });

  await real.stand(id, 'left');
  await owner.write(line, 1);
  expect([await status(real.stand(id, 'on_duty')), (await standings())[real.user]]).toEqual([404, 'left']);
  const without = await withoutMember(line.roster, real.user);
  await owner.write({ ...line, roster: without }, 2);
  const again = await withMember(without, { user: real.user, keys: real.keys.public, owner: false });
  await owner.write({ ...line, roster: again }, 3);
  expect((await real.holdings()).lines).toMatchObject([{ standing: 'invited', standings: [] }]);
});

test("a reset ends a user's links and memberships, and a disabled user's link looks like any other", async () => {
  const [owner, other] = await people(2);
  const { id, alias } = await lineOf(owner, other);
  await other.stand(id, 'on_duty');
  const own = await other.link();
  await home.domain.accounts.disable(other.user);
  expect(await works(own)).toBe(true);
  expect(await status(home.api(GUEST_ROUTES.pass, { body: { alias: own } }))).toBe(200);
  await home.domain.accounts.enable(other.user);
  await home.domain.accounts.reset(other.user);
  expect([await works(own), await works(alias)]).toEqual([false, true]);
  expect(await home.domain.lines.onDuty(id)).toEqual([owner.user]);
  await owner.stand(id, 'left');
  expect(await works(alias)).toBe(false);
});

test('a line stops while its only owner is disabled, and goes with them, unless it has another', async () => {
  const [owner, staff, partner] = await people(3);
  const [own, shared] = [await lineOf(owner, staff), await lineOf(owner)];
  const roster = await withMember(shared.line.roster, {
    user: partner.user,
    keys: partner.keys.public,
    owner: true,
  });
  await owner.write({ ...shared.line, roster }, 1);
  await Promise.all([staff.stand(own.id, 'on_duty'), partner.stand(shared.id, 'on_duty')]);
  const working = () => Promise.all([own.alias, shared.alias].map(works));
  await home.domain.accounts.disable(owner.user);
  expect(await working()).toEqual([false, true]);
  await home.domain.accounts.enable(owner.user);
  expect(await working()).toEqual([true, true]);
  await home.domain.accounts.remove(owner.user);
  expect([await working(), await staff.holdings()]).toEqual([[false, true], { links: [], lines: [] }]);
});

test('links and lines have their limits', async () => {
  const [owner] = await people(1);
  const add = (body) => status(owner.ask(LINK_ROUTES.links, body));
  for (const seconds of [0, 1.5, LINK_LIMITS.lifetimeSeconds + 1])
    expect(await add({ card: 'x', seconds })).toBe(400);
  expect(await add({ card: 'x'.repeat(LINK_LIMITS.cardLength + 1) })).toBe(400);
  const links = await Promise.all(Array.from({ length: LINK_LIMITS.links + 2 }, () => add({ card: 'x' })));
  expect(links.filter((one) => one !== 200)).toEqual([409, 409]);

  const found = async () => status(owner.write(await foundLine(owner, { name: 'a', greeting: '' }), 0));
  const lines = await Promise.all(Array.from({ length: LINK_LIMITS.lines + 1 }, found));
  expect(lines.filter((one) => one !== 200)).toEqual([409]);
});
