import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startHome } from '../../../server/testing/home.ts';
import { createAccountKeys } from '../../../shared/call-keys/account-keys.ts';
import { candidatesFor } from './overview.ts';
import { lineWith, personAt } from './testing/people.ts';

const domain = 'minitrue.test';
let home;
beforeAll(async () => {
  home = await startHome(domain);
  const { fetch } = globalThis;
  vi.stubGlobal('fetch', (path, options) => fetch(new URL(path, home.url), options));
});
afterAll(() => home.close());

const person = () => personAt(home);

test('each link has keys of its own, and one that was revoked rings nobody even if the home rings', async () => {
  const owner = await person();
  const [first, second] = [await owner.data.addLink('One', ''), await owner.data.addLink('Two', '', 60)];
  const [one, two] = [await owner.finds(first, null), await owner.finds(second, null)];
  expect([one.link.label, two.link.label]).toEqual(['One', 'Two']);
  const publics = [one.keys[0], two.keys[0], owner.keys].flatMap((keys) => Object.values(keys.public));
  expect(new Set(publics).size).toBe(6);
  await owner.data.revoke(owner.data.overview.links[1]);
  await expect(owner.finds(first, null)).rejects.toThrow('bad_hello');
});

test('only a verified key at the same home can be invited', async () => {
  const [owner, other] = [await person(), await person()];
  const { id } = await lineWith(owner);
  owner.knows(other, false);
  owner.vault.contacts[`${other.user}@miniluv.test`] = { keys: other.keys.public, verified: true };
  expect(candidatesFor((await owner.line()).line, owner.data.self, owner.vault)).toEqual([]);
  await expect(owner.data.invite(id, other.user, false)).rejects.toThrow('line_conflict');
  expect(await other.line()).toBeUndefined();
});

test('the home cannot put someone on duty, and an invitation says how its founder is known', async () => {
  const [owner, invited] = [await person(), await person()];
  const { id, alias } = await lineWith(owner, invited);
  await home.domain.lines.stand(invited.user, id, 'on_duty');
  expect(await invited.line()).toMatchObject({ joined: false, founder: 'first' });
  await expect(invited.finds(alias, id)).rejects.toThrow('bad_hello');
  invited.knows({ user: owner.user, keys: await createAccountKeys() });
  expect((await invited.line()).founder).toBe('unproven');

  await invited.data.setDuty(await invited.line(), true);
  expect((await invited.finds(alias, id)).link).toEqual({ alias, label: 'Poster', line: 'Night desk' });
  await expect(invited.finds('f'.repeat(32), id)).rejects.toThrow('bad_hello');
});

test('a home that brings an old roster back gets no new key for a removed member', async () => {
  const [owner, removed, loyal] = [await person(), await person(), await person()];
  const { id } = await lineWith(owner, removed, loyal);
  const write = vi.spyOn(owner.api, 'write');
  await owner.data.addLineLink(id, 'Leaflet');
  const [old] = write.mock.lastCall;
  const known = (await removed.line()).line.roster.sealing[0].public;
  await owner.data.remove(id, removed.user);
  await home.domain.lines.write(owner.user, { ...old, revision: old.revision + 2 });

  const view = await owner.line();
  expect(view.stale).toBe(true);
  await expect(owner.data.remove(id, loyal.user)).rejects.toThrow('line_stale');
  await expect(owner.data.addLineLink(id, 'Radio')).rejects.toThrow('line_stale');
  expect((await owner.api.holdings()).links).toHaveLength(2);

  await owner.data.review(view, [loyal.user]);
  expect([(await owner.line()).stale, await removed.line()]).toEqual([false, undefined]);
  expect((await loyal.line()).line.roster.sealing[0].public).not.toBe(known);
});

test('an old roster does not bring back the keys that a member has replaced', async () => {
  const [owner, robbed] = [await person(), await person()];
  const { id } = await lineWith(owner, robbed);
  const write = vi.spyOn(owner.api, 'write');
  await owner.data.addLineLink(id, 'Leaflet');
  const [old] = write.mock.lastCall;
  await owner.data.remove(id, robbed.user);
  owner.knows({ user: robbed.user, keys: await createAccountKeys() });
  await home.domain.lines.write(owner.user, { ...old, revision: old.revision + 2 });

  await owner.data.review(await owner.line(), [robbed.user]);
  expect(write.mock.lastCall[0].members.map(({ user }) => user)).toEqual([owner.user]);
});
