import { expect, test } from 'vitest';
import { fromBase64url, randomBytes } from '../base/bytes.ts';
import { LINK_LIMITS } from '../base/limits.ts';
import { createAccountKeys } from '../call-keys/account-keys.ts';
import { openHello, sealGuestHello } from '../call-keys/hello.ts';
import { flip, TARGET } from '../call-keys/testing/people.ts';
import { SEALED_LENGTHS } from './api.ts';
import { lock, unlock } from './box.ts';
import { openCard, sealCard } from './card.ts';
import { foundLine, keysOf, openLine, sealLine } from './line.ts';
import { formatLink, readLink } from './link.ts';
import { openNotice, sealNotice } from './notice.ts';
import { withMember, withoutMember } from './roster.ts';

const alias = 'ab'.repeat(16);
const address = { user: alias, domain: 'minitrue.org' };
const person = async (user) => ({ user, keys: await createAccountKeys() });
const [julia, syme, home] = await Promise.all(['julia', 'syme', 'obrien'].map(person));
const entry = ({ user, keys }, owner = false) => ({ user, keys: keys.public, owner });
const open = (update, self, as = self) =>
  openLine({ ...update, grant: update.members.find(({ user }) => user === as.user).grant }, self);

const line = await foundLine(julia, { name: 'Night desk', greeting: 'The Times' });
line.roster = await withMember(line.roster, entry(syme));
const stored = await sealLine(line, 0);

/** Whether these keys open the hello of a guest who has that card. */
async function opens(keys, card) {
  const { sealing } = await openCard(card, line.pin);
  const hello = await sealGuestHello({ address, keys: { sealing, signing: line.pin } }, randomBytes(32));
  const addressed = { text: hello.text, target: TARGET, tag: await hello.tagFor(TARGET) };
  const tries = await Promise.allSettled(keys.map((one) => openHello(addressed, { address, keys: one })));
  return tries.some(({ status }) => status === 'fulfilled');
}

test('a link holds a domain, an alias and a key, and a damaged one is not read', () => {
  const link = { domain: 'minitrue.org', alias, pin: line.pin };
  const { hash, pathname, search } = new URL(formatLink('https://example.org', link));
  expect([readLink(hash), pathname + search]).toEqual([link, '/guest/']);
  for (const bad of [
    '',
    '#',
    hash.slice(0, -1),
    `${hash}A`,
    hash.replace('/A', '/B'),
    hash.replace('.', '_'),
  ]) {
    expect(readLink(bad), bad).toBeUndefined();
  }
});

test('a card has one length, and only the holder of the pinned key can make one', async () => {
  const longest = await sealCard(julia.keys, '\0'.repeat(LINK_LIMITS.textLength));
  expect([longest.length, stored.card.length]).toEqual([SEALED_LENGTHS.card, SEALED_LENGTHS.card]);
  expect(await openCard(stored.card, line.pin)).toMatchObject({ greeting: 'The Times' });

  const theirs = await unlock('sotto card v1', fromBase64url(julia.keys.public.signing), longest);
  const forged = await lock('sotto card v1', fromBase64url(line.pin), theirs, 1024);
  for (const card of [forged, longest, flip(stored.card, 400)]) {
    await expect(openCard(card, line.pin)).rejects.toMatchObject({ code: 'bad_card' });
  }
});

test('only owners get the signing key, and the home reads no name or key', async () => {
  expect(await open(stored, julia)).toEqual(line);
  expect(await open(stored, syme)).toEqual({ ...line, signing: undefined });
  await expect(open(stored, home, syme)).rejects.toMatchObject({ code: 'bad_roster' });
  const kept = [stored.card, stored.roster].map((box) => Buffer.from(box, 'base64url').toString('latin1'));
  expect(`${kept}${JSON.stringify(stored)}`).not.toMatch(new RegExp(`Night|Times|eyJhbGci|${line.pin}`));
});

test('a removed member opens no later call, while the same link and those who wait still get through', async () => {
  const removed = keysOf(await open(stored, syme));
  const renewed = await sealLine({ ...line, roster: await withoutMember(line.roster, 'syme') }, 1);
  const remaining = keysOf(await open(renewed, julia));
  expect([await opens(removed, stored.card), await opens(removed, renewed.card)]).toEqual([true, false]);
  expect([await opens(remaining, stored.card), await opens(remaining, renewed.card)]).toEqual([true, true]);
  await expect(open({ ...renewed, members: stored.members }, syme)).rejects.toThrow('bad_roster');
});

test('neither the home nor a member can put someone on the roster', async () => {
  const roster = await withMember(line.roster, entry(home, true));
  const theirs = await foundLine(home, line.roster);
  // Under a key of their own, with the line's id; then with their own id, in the founder's name.
  for (const id of [line.id, theirs.id]) {
    await expect(open(await sealLine({ ...theirs, id, roster }, 1), julia)).rejects.toThrow('bad_roster');
  }
  const refounded = { ...theirs, id: line.id, roster: { ...roster, founder: theirs.roster.founder } };
  await expect(open(await sealLine(refounded, 1), julia)).rejects.toThrow('bad_roster');
});

test('the fullest line fits its limits', async () => {
  const text = '\0'.repeat(LINK_LIMITS.textLength);
  const members = Array(LINK_LIMITS.members).fill({ ...entry(syme), user: 'u'.repeat(48) });
  const links = Array(LINK_LIMITS.links).fill({ alias, label: text });
  const full = await sealLine({ ...line, roster: { ...line.roster, name: text, members, links } }, 1);
  expect(full.roster.length).toBeLessThanOrEqual(SEALED_LENGTHS.roster);
  expect(full.members[0].grant).toHaveLength(SEALED_LENGTHS.grant);
});

test("a notice has one length for links and lines, and opens only with the device's secret and its own offer", async () => {
  const secret = 'cd'.repeat(32);
  const notices = [null, line.id].map((id) => ({ alias, line: id }));
  const [own, shared] = await Promise.all(notices.map((notice) => sealNotice(notice, secret, 'offer')));
  expect([await openNotice(own, secret, 'offer'), await openNotice(shared, secret, 'offer')]).toEqual(
    notices,
  );
  expect(own).toHaveLength(shared.length);
  await expect(openNotice(own, 'ef'.repeat(32), 'offer')).rejects.toThrow('bad_notice');
  await expect(openNotice(own, secret, 'another offer')).rejects.toThrow('bad_notice');
});
