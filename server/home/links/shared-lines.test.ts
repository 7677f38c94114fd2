import { afterAll, beforeAll, expect, test } from 'vitest';
import { ACCOUNT_ROUTES } from '../../../shared/api/account.ts';
import { ADMIN_ROUTES } from '../../../shared/api/admin.ts';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { createAccountKeys } from '../../../shared/call-keys/account-keys.ts';
import { GUEST_ROUTES, LINK_ROUTES, SEALED_LENGTHS } from '../../../shared/links/api.ts';
import { foundLine } from '../../../shared/links/line.ts';
import { withMember, withoutMember } from '../../../shared/links/roster.ts';
import { startHome } from '../../testing/home.ts';
import { makeAdminToken } from '../accounts/admin-token.ts';
import { guest, lineOf, member, SIGN_IN_KEY } from './testing/people.ts';

const NOTHING = { links: [], lines: [], asked: [] };

let home;
beforeAll(async () => {
  home = await startHome('minitrue.test');
});
afterAll(() => home.close());

const people = (count) => Promise.all(Array.from({ length: count }, () => member(home)));
const status = async (response) => (await response).status;
const works = async (alias) => (await home.api(GUEST_ROUTES.card, { body: { alias } })).ok;
const asAdmin = async (body) =>
  fetch(home.url + ADMIN_ROUTES.users, {
    method: 'POST',
    headers: { authorization: `Bearer ${await makeAdminToken(home.domain.db)}` },
    body: JSON.stringify(body),
  });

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
  expect([await works(alias), await stranger.holdings()]).toEqual([true, NOTHING]);
  expect(await tries(joined)).toEqual([200, 404, 404, 404, 404]);
  expect((await owner.holdings()).links).toMatchObject([{ paused: true }]);
  expect(await tries(owner)).toEqual([200, 200, 200, 200, 200]);
  expect(await owner.holdings()).toEqual(NOTHING);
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
  expect([await leaver.holdings(), await works(alias)]).toEqual([NOTHING, true]);
  expect((await owner.holdings()).lines[0].standings).toEqual([[owner.user, 'on_duty']]);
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
  expect((await owner.holdings()).lines[0].standings).toEqual([[owner.user, 'on_duty']]);
});

/** A line with a member on duty, and an invited second owner. */
async function lineWithPartner() {
  const [owner, staff, partner] = await people(3);
  const { line, id, alias } = await lineOf(owner, staff);
  line.roster = await withMember(line.roster, { user: partner.user, keys: partner.keys.public, owner: true });
  await owner.write(line, 1);
  await staff.stand(id, 'on_duty');
  return { owner, staff, partner, line, id, alias };
}

test.each([
  ['is only invited', async () => {}],
  ['has left', ({ partner, id }) => partner.stand(id, 'on_duty').then(() => partner.stand(id, 'left'))],
  [
    'is disabled',
    ({ partner, id }) => partner.stand(id, 'on_duty').then(() => home.domain.accounts.disable(partner.user)),
  ],
])('the last owner cannot be lost by any path while the other owner %s', async (_, prepare) => {
  const parts = await lineWithPartner();
  const { owner, line, id, alias } = parts;
  await prepare(parts);
  const before = await owner.holdings();
  const refusalOf = async (response) => [await status(response), (await (await response).json()).error];

  expect(await refusalOf(owner.stand(id, 'left'))).toEqual([409, 'last_owner']);
  const deletion = owner.ask(ACCOUNT_ROUTES.deleteAccount, { proof: { signInKey: SIGN_IN_KEY } });
  expect(await refusalOf(deletion)).toEqual([409, 'last_owner']);
  for (const action of ['reset', 'remove'])
    expect(await refusalOf(asAdmin({ action, user: owner.user }))).toEqual([422, 'last_owner']);
  const members = line.roster.members.map((one) => ({ ...one, owner: one.user !== owner.user }));
  expect(await status(owner.write({ ...line, roster: { ...line.roster, members } }, 2))).toBe(400);

  expect([await works(alias), await owner.holdings()]).toEqual([true, before]);
});

test('of two owners who leave at once, one stays', async () => {
  const { owner, partner, id, alias } = await lineWithPartner();
  await partner.stand(id, 'off_duty');
  const statuses = await Promise.all([owner, partner].map((one) => status(one.stand(id, 'left'))));
  expect([statuses.sort(), await works(alias)]).toEqual([[200, 409], true]);
});

test.each(['reset', 'remove'])(
  "a line rings its members after its only owner's disabling and forced %s, until they have all left",
  async (action) => {
    const [owner, staff] = await people(2);
    const [staffed, empty] = [await lineOf(owner, staff), await lineOf(owner)];
    await staff.stand(staffed.id, 'on_duty');
    await home.domain.accounts.disable(owner.user);
    expect(await works(staffed.alias)).toBe(true);
    expect(await status(asAdmin({ action, user: owner.user, force: true }))).toBe(200);
    expect([await works(staffed.alias), await works(empty.alias)]).toEqual([true, false]);

    const [browser, caller] = [await staff.browser(), await guest(home, staffed.alias)];
    await caller.dial();
    await browser.receive('INVITE');
    for (const phone of [caller, browser]) phone.close();
    await staff.stand(staffed.id, 'left');
    expect(await works(staffed.alias)).toBe(false);
  },
);

test('links and lines have their limits', async () => {
  const [owner] = await people(1);
  const add = (body) => status(owner.ask(LINK_ROUTES.links, body));
  for (const seconds of [0, 1.5, LINK_LIMITS.lifetimeSeconds + 1])
    expect(await add({ card: 'x', seconds })).toBe(400);
  expect(await add({ card: 'x'.repeat(SEALED_LENGTHS.card + 1) })).toBe(400);
  const links = await Promise.all(Array.from({ length: LINK_LIMITS.links + 2 }, () => add({ card: 'x' })));
  expect(links.filter((one) => one !== 200)).toEqual([409, 409]);

  const found = async () => status(owner.write(await foundLine(owner, { name: 'a', greeting: '' }), 0));
  const lines = await Promise.all(Array.from({ length: LINK_LIMITS.lines + 1 }, found));
  expect(lines.filter((one) => one !== 200)).toEqual([409]);
});
