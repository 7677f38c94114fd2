import { afterAll, expect, test } from 'vitest';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { GUEST_ROUTES, LINK_ROUTES } from '../../../shared/links/api.ts';
import { startHome } from '../../testing/home.ts';
import { lineOf, member } from './testing/people.ts';

const PIN = 'A'.repeat(43);

const home = await startHome('minitrue.test', '[links]\npublisher = "someone1"\n');
afterAll(home.close);
const publisher = await member(home);

async function publish(who, name, alias = undefined) {
  const response = await who.ask(LINK_ROUTES.publish, { alias: alias ?? (await who.link()), name, pin: PIN });
  return (await response.json()).error ?? 'published';
}
const resolve = async (name) => (await home.api(GUEST_ROUTES.short, { body: { name } })).json();
const pageAt = async (path) => {
  const response = await fetch(home.url + path);
  return (await response.text()).includes('/guest/load.js')
    ? `guest, ${response.headers.get('cache-control')}`
    : 'phone';
};

test('a name leads to its link, and a paused link looks like none', async () => {
  const owner = await member(home);
  const alias = await owner.link();
  expect(await publish(owner, 'tips', alias)).toBe('published');
  expect(await resolve('tips')).toEqual({ domain: home.name, alias, pin: PIN });
  expect((await owner.holdings()).links).toMatchObject([{ alias, short: 'tips' }]);
  expect(await pageAt('/to/tips')).toBe('guest, no-store');
  await owner.ask(LINK_ROUTES.pause, { alias, paused: true });
  expect(await resolve('tips')).toEqual(await resolve('nothing'));
  for (const name of ['a', 'Tips', '-a', 'a/b', 'a'.repeat(33)])
    expect(await publish(owner, name, alias)).toBe('bad_request');
});

test('a printed name goes to no stranger, even when its link and its user are gone', async () => {
  const [owner, stranger] = [await member(home), await member(home)];
  const alias = await owner.link();
  await publish(owner, 'help', alias);
  expect(await publish(stranger, 'help')).toBe('short_name_taken');
  await owner.ask(LINK_ROUTES.revoke, { alias });
  expect(await resolve('help')).toMatchObject({ error: 'link_unknown' });
  expect(await publish(stranger, 'help')).toBe('short_name_taken');
  expect(await publish(owner, 'help')).toBe('published');
  await home.domain.accounts.remove(owner.user);
  expect(await publish(stranger, 'help')).toBe('short_name_taken');
  expect(await publish(publisher, 'help')).toBe('published');
});

test("a line's name stays with the line, and not with the owner who published it", async () => {
  const founder = await member(home);
  const { id, alias } = await lineOf(founder);
  await publish(founder, 'night', alias);
  await founder.ask(LINK_ROUTES.revoke, { alias });
  expect(await publish(founder, 'night')).toBe('short_name_taken');
  const next = await founder.link({ line: id });
  expect(await publish(founder, 'night', next)).toBe('published');
  expect(await resolve('night')).toMatchObject({ alias: next });
  await founder.ask(LINK_ROUTES.close, { id });
  expect(await publish(founder, 'night')).toBe('short_name_taken');
});

test('a user cannot collect names', async () => {
  const owner = await member(home);
  const alias = await owner.link();
  for (let i = 0; i < LINK_LIMITS.shortNames; i++)
    expect(await publish(owner, `n${i}`, alias)).toBe('published');
  expect(await publish(owner, 'more', alias)).toBe('short_names_used');
  expect(await publish(owner, 'n0', alias)).toBe('published');
});

test('only the publisher has the bare domain, and the phone stays at its own path', async () => {
  expect(await publish(await member(home), '')).toBe('not_publisher');
  expect(await pageAt('/')).toBe('phone');
  const alias = await publisher.link();
  expect(await publish(publisher, '', alias)).toBe('published');
  expect([await pageAt('/'), await pageAt('/sign-in')]).toEqual(['guest, no-store', 'phone']);
  await publisher.ask(LINK_ROUTES.withdraw, { alias });
  expect(await pageAt('/')).toBe('phone');
  await publish(publisher, '', alias);
  await publisher.ask(LINK_ROUTES.revoke, { alias });
  expect(await pageAt('/')).toBe('guest, no-store');
});
