import { afterEach, expect, test } from 'vitest';
import { expired } from '../../../server/home/links/links.ts';
import { eraseDeletedMessages, expireMessages } from '../../../server/home/messages/erasure.ts';
import { setClock } from '../../../server/testing/clocks.ts';
import { createAccountKeys } from '../../../shared/call-keys/account-keys.ts';
import { READER_ROUTES, SENDER_ROUTES } from '../../../shared/messages/api.ts';
import { readerPairOf, signReaderKey } from '../../../shared/messages/grants.ts';
import { lineWith, personAt } from '../links/testing/people.ts';
import { isUnread } from './conversations.ts';
import { newNoteId } from './inbox.ts';
import { holdersIn, Mailbox } from './mailbox.ts';
import { homeForTests, leave, ownerOfLink, textsIn } from './testing/guests.ts';

const DAY = 86_400;
const made = homeForTests();
afterEach(() => {
  made.meddle = undefined;
});

/** What a thief of this person's account has at this moment. It tries their keys on rows of the database. */
async function stolenFrom(person) {
  await person.data.refresh();
  const [holder] = holdersIn(person.data.overview, { user: person.user, keys: person.keys.public });
  const [stored] = (await person.inboxApi.list()).mailboxes;
  const mailbox = await Mailbox.open(holder, stored, [() => readerPairOf(person.keys)]);
  return async (rows) => {
    const opened = await Promise.all(
      rows.map((row) => mailbox.openEntry({ ...row, isNote: row.is_note === 1 }, row.head)),
    );
    return opened.map((one) => one?.text ?? one?.reply);
  };
}

const rowsOf = ({ alias }) =>
  made.home.domain.db
    .selectFrom('messages')
    .selectAll()
    .where('alias', '=', alias)
    .orderBy('number')
    .execute();

async function team(size) {
  const [owner, ...members] = await Promise.all(Array.from({ length: size }, () => personAt(made.home)));
  const { id } = await lineWith(owner, ...members);
  await owner.inbox();
  const join = async (member) => {
    await member.data.setDuty(await member.line(), true);
    return member.inbox();
  };
  return { id, owner, members, join, link: (await owner.line()).links[0] };
}

test("members share a line's messages, and any of them hands a newcomer the keys", async () => {
  const { owner, members, join, link } = await team(3);
  await leave(link, 'A tip');
  const first = await join(members[0]);
  expect([first.state.waiting, textsIn(first)]).toEqual([['Night desk'], []]);
  const owners = await owner.inbox();
  const second = await join(members[1]);
  for (const inbox of [first, second]) await inbox.refresh();
  expect([second.state.waiting, textsIn(second)]).toEqual([[], [['A tip']]]);

  await second.reply(second.state.conversations[0], 'Thanks', newNoteId());
  await first.mute(first.state.conversations[0], true);
  await owners.refresh();
  expect(owners.state.conversations).toMatchObject([
    { line: 'Night desk', handler: members[1].user, muted: true },
  ]);
  expect([textsIn(owners), isUnread(owners.state.conversations[0])]).toEqual([[['A tip', 'Thanks']], false]);
});

test('a removed member opens nothing that is finished after that, even with the database', async () => {
  const { id, owner, members, join, link } = await team(2);
  await join(members[0]);
  const inbox = await owner.inbox();
  const theirs = await stolenFrom(members[0]);
  const words = await leave(link, 'Before');
  made.meddle = async (path, _, pass) => {
    if (path !== SENDER_ROUTES.finish) return pass();
    made.meddle = undefined;
    await owner.data.remove(id, members[0].user);
    await inbox.refresh();
    return pass();
  };
  await leave(link, 'On its way', { words });
  await inbox.refresh();
  await inbox.reply(inbox.state.conversations[0], 'After', newNoteId());
  expect(await theirs(await rowsOf(link))).toEqual(['Before', undefined, undefined]);
  expect(textsIn(await owner.inbox())).toEqual([['Before', 'On its way', 'After']]);
  expect(await members[0].inboxApi.heads((await rowsOf(link)).map((row) => row.id))).toEqual([]);
});

test('a home gets the keys neither for a reader key of its own, nor by showing an old roster', async () => {
  const { id, owner, members, join, link } = await team(4);
  const [loyal, removed, swapped] = members;
  const { db, lines } = made.home.domain;
  for (const member of members) await join(member);
  const forged = await createAccountKeys();
  await db
    .updateTable('readers')
    .set({ key: await signReaderKey(await readerPairOf(forged), forged) })
    .where('user', '=', swapped.user)
    .execute();
  const granted = async () =>
    (await db.selectFrom('mailbox_grants').select('user').where('mailbox', '=', `line ${id}`).execute())
      .map(({ user }) => user)
      .sort();
  await owner.inbox();
  expect(await granted()).toEqual([owner.user, loyal.user, removed.user].sort());

  const old = await loyal.api.holdings();
  const row = await db
    .selectFrom('line_members')
    .selectAll()
    .where('user', '=', removed.user)
    .executeTakeFirst();
  await owner.data.remove(id, removed.user);
  await owner.inbox();
  await db.insertInto('line_members').values(row).execute();
  expect(await lines.of(removed.user)).toMatchObject([{ id, standing: 'on_duty' }]);
  await leave(link, 'A tip');
  await owner.inbox();
  loyal.api.holdings = async () => old;
  expect(textsIn(await loyal.inbox())).toEqual([['A tip']]);
  expect(await granted()).toEqual([owner.user, loyal.user].sort());
});

test('a later theft opens no message that has expired, and the link itself outlasts its expiry for those that have not', async () => {
  const owner = await personAt(made.home);
  await owner.data.addLink('Poster', '', 25 * DAY);
  const [link] = owner.data.overview.links;
  const { db } = made.home.domain;
  await owner.inbox();
  await leave(link, 'Old');
  setClock(20 * DAY);
  await leave(link, 'New');
  await owner.inbox();
  const recorded = await rowsOf(link);
  expect(await (await stolenFrom(owner))(recorded)).toEqual(['Old', 'New']);

  setClock(11 * DAY);
  await expireMessages(db, Date.now() / 1000);
  await expired(db).execute();
  await eraseDeletedMessages(db);
  expect([textsIn(await owner.inbox()), (await rowsOf(link)).length]).toEqual([[['New']], 1]);
  expect(await (await stolenFrom(owner))(recorded)).toEqual([undefined, 'New']);
});

test('a link takes messages after years without its owner, also one that arrives during their renewal', async () => {
  const { owner, link } = await ownerOfLink(made.home);
  setClock(3 * 365 * DAY);
  made.meddle = async (path, _, pass) => {
    if (path !== READER_ROUTES.mailbox) return pass();
    made.meddle = undefined;
    await leave(link, 'Just then');
    return pass();
  };
  await owner.inbox();
  await leave(link, 'Afterwards');
  expect(textsIn(await owner.inbox())).toEqual([['Afterwards'], ['Just then']]);
});

test('within four weeks, what a guest is given does not show whether the owner has been online', async () => {
  const { owner, link } = await ownerOfLink(made.home);
  setClock(28 * DAY);
  const offered = async () => {
    const { challenge, ...offer } = await (await made.home.api(SENDER_ROUTES.mailbox, { body: link })).json();
    return offer;
  };
  const before = await offered();
  await owner.inbox();
  expect(await offered()).toEqual(before);
});

test('a clock that is ahead for a while, or behind, loses no message', async () => {
  const { owner, link } = await ownerOfLink(made.home);
  await leave(link, 'Before');
  setClock(60 * DAY);
  expect(textsIn(await owner.inbox())).toEqual([]);
  setClock(-60 * DAY);
  await owner.inbox();
  setClock(-400 * DAY);
  await leave(link, 'While it was behind');
  setClock(400 * DAY);
  expect(textsIn(await owner.inbox())).toEqual([['Before'], ['While it was behind']]);
});

test('an owner who removes someone before having the keys, and is handed junk, still gets the line going again', async () => {
  const { id, owner, members, join, link } = await team(3);
  await join(members[0]);
  const second = await personAt(made.home);
  owner.knows(second);
  await owner.data.invite(id, second.user, true);
  await owner.inbox();
  await leave(link, 'Before');
  await join(second);
  await members[0].inboxApi.grant(`line ${id}`, 1, [{ user: second.user, grant: 'junk' }]);
  await second.data.remove(id, members[1].user);
  for (const person of [second, members[0], second]) await person.inbox();
  await leave(link, 'After');
  expect(textsIn(await second.inbox())).toEqual([['After'], ['Before']]);
});
