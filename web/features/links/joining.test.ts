import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startHome } from '../../../server/testing/home.ts';
import { createAccountKeys } from '../../../shared/call-keys/account-keys.ts';
import {
  formatJoinCode,
  newJoinSecret,
  readJoinCode,
  sealJoinRequest,
  ticketOf,
} from '../../../shared/links/join-code.ts';
import { lineWith, personAt } from './testing/people.ts';

let home;
const sent = [];
beforeAll(async () => {
  home = await startHome('minitrue.test');
  const real = fetch;
  vi.stubGlobal('fetch', (path, options) => {
    sent.push(`${path} ${options?.body}`);
    return real(new URL(path, home.url), options);
  });
});
afterAll(() => home.close());

async function lineWithCode(...members) {
  const owner = await personAt(home);
  const { id, alias } = await lineWith(owner, ...members);
  await owner.data.setJoinCode(id, true);
  return { owner, alias, code: { id, secret: (await owner.line()).line.roster.joinSecret } };
}

test('one approval admits all who asked, off duty, and the home never gets the code', async () => {
  const { owner, alias, code } = await lineWithCode();
  const people = await Promise.all([1, 2, 3].map(() => personAt(home)));
  for (const { data } of people)
    await data.askToJoin(readJoinCode(`<${formatJoinCode('https://x', code)}>.`));
  const view = await owner.line();
  const [unwanted, ...wanted] = people;
  await owner.data.approve(
    view,
    view.newcomers.filter(({ user }) => user !== unwanted.user),
  );
  for (const person of wanted) {
    expect(await person.line()).toMatchObject({
      joined: true,
      stored: { standing: 'off_duty', requests: [] },
    });
    expect((await person.finds(alias, code.id)).link.line).toBe('Night desk');
  }
  expect([await unwanted.line(), unwanted.data.overview.asked, (await owner.line()).newcomers]).toEqual([
    undefined,
    [],
    [],
  ]);
  expect(sent.join()).toContain(await ticketOf(code.secret));
  expect(sent.join()).not.toContain(code.secret);
});

test('the home can neither make a request, nor move one to another user', async () => {
  const { owner, code } = await lineWithCode();
  const [honest, puppet] = [await personAt(home), await personAt(home)];
  await honest.data.askToJoin(code);
  const [{ request: copied }] = (await owner.line()).stored.requests;
  const ticket = await ticketOf(code.secret);
  const who = { user: puppet.user, keys: (await createAccountKeys()).public };
  const forged = await Promise.all(
    [ticket, newJoinSecret()].map((secret) => sealJoinRequest({ secret }, who)),
  );
  for (const request of [copied, ...forged]) {
    await puppet.api.join(code.id, ticket, request);
    const { stored, newcomers } = await owner.line();
    expect([stored.requests.length, newcomers.map(({ user }) => user)]).toEqual([2, [honest.user]]);
  }
});

test('nobody joins without asking, whatever the owner sends', async () => {
  const { owner } = await lineWithCode();
  const unasked = await personAt(home);
  await owner.data.approve(await owner.line(), [{ user: unasked.user, keys: unasked.keys.public }]);
  expect(await unasked.line()).toMatchObject({ joined: false, stored: { standing: 'invited' } });
});

test('removing a member stops the code, and someone with other keys than the known ones stands out', async () => {
  const [member, known] = [await personAt(home), await personAt(home)];
  const { owner, code } = await lineWithCode(member);
  owner.knows({ user: known.user, keys: await createAccountKeys() });
  await known.data.askToJoin(code);
  expect((await owner.line()).newcomers).toMatchObject([{ hasOtherKeys: true }]);
  await owner.data.remove(code.id, member.user);
  expect((await owner.line()).stored.requests).toEqual([]);
  await expect(member.data.askToJoin(code)).rejects.toThrow('join_code_unknown');
});

test('a member who is made an owner can rename the line', async () => {
  const member = await personAt(home);
  const { owner, code } = await lineWithCode(member);
  await member.data.setDuty(await member.line(), false);
  const rename = () => member.data.rename(code.id, { name: 'Day desk', greeting: '' });
  await expect(rename()).rejects.toThrow('link_unknown');
  await owner.data.promote(code.id, member.user);
  await rename();
  expect((await owner.line()).line.roster).toMatchObject({ name: 'Day desk', joinSecret: code.secret });
});
