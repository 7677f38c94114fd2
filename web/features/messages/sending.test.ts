import { createECDH, randomBytes } from 'node:crypto';
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { generateVAPIDKeys } from 'web-push';
import { restore } from '../../../server/app/backup/restore.ts';
import { eraseDeletedMessages } from '../../../server/home/messages/erasure.ts';
import { presentKeyOf } from '../../../server/home/messages/mailboxes.ts';
import { backUpToKey, OPENERS } from '../../../server/testing/backups.ts';
import { openHome } from '../../../server/testing/home.ts';
import { startPushService } from '../../../server/testing/push-service.ts';
import { withServers } from '../../../server/testing/stores.ts';
import { MESSAGE_LIMITS } from '../../../shared/base/limits.ts';
import { CHUNK_BYTES, SENDER_ROUTES, SLOT_BYTES } from '../../../shared/messages/api.ts';
import { isUnread } from './conversations.ts';
import { newNoteId } from './inbox.ts';
import { fetchReplies } from './sending.ts';
import { homeForTests, leave, ownerOfLink, textsIn } from './testing/guests.ts';

const QUOTA = '[messages]\nlink_megabytes = 2\n';
const { fetch } = globalThis;

async function filesOf(inbox) {
  const blobs = await inbox.attachmentsOf(
    inbox.state.conversations[0].items[0],
    new AbortController().signal,
    () => {},
  );
  return Promise.all(blobs.map(async (blob) => Buffer.from(await blob.arrayBuffer()).toString('hex')));
}

function onEveryStore(made) {
  afterEach(() => {
    made.meddle = undefined;
  });

  test('a guest writes, is answered, comes back and writes again; deleting erases all of it', async () => {
    const { owner, link } = await ownerOfLink(made.home);
    const files = [randomBytes(9 * CHUNK_BYTES + 1), Buffer.alloc(0), randomBytes(5)];
    const words = await leave(link, 'A tip', { files });
    const inbox = await owner.inbox();
    expect(await filesOf(inbox)).toEqual(files.map((file) => file.toString('hex')));
    expect([isUnread(inbox.state.conversations[0]), await fetchReplies(link, words)]).toEqual([true, []]);

    const id = newNoteId();
    for (const _ of ['once', 'repeated']) await inbox.reply(inbox.state.conversations[0], 'Tell me more', id);
    expect(isUnread(inbox.state.conversations[0])).toBe(false);
    expect(await fetchReplies(link, words)).toMatchObject([{ text: 'Tell me more' }]);
    expect(await fetchReplies(link, await leave(link, 'Someone else'))).toEqual([]);
    await leave(link, 'More', { words });
    await inbox.refresh();
    expect(textsIn(inbox)).toEqual([['A tip', 'Tell me more', 'More'], ['Someone else']]);

    await inbox.erase(inbox.state.conversations.flatMap(({ ids }) => ids));
    expect([textsIn(inbox), await fetchReplies(link, words)]).toEqual([[], []]);
    const { db } = made.home.domain;
    await eraseDeletedMessages(db);
    for (const table of ['messages', 'message_chunks'])
      expect(await db.selectFrom(table).selectAll().execute()).toEqual([]);
  });

  test('a full link turns files away and says so beforehand, but still takes a text', async () => {
    const { owner, link } = await ownerOfLink(made.home);
    await leave(link, 'First', { files: [randomBytes(12 * CHUNK_BYTES)] });
    expect((await owner.inbox()).state.links[0].isNearlyFull).toBe(false);
    await leave(link, 'Second', { files: [randomBytes(CHUNK_BYTES)] });
    await expect(leave(link, 'Third', { files: [randomBytes(4 * CHUNK_BYTES)] })).rejects.toThrow(
      'no_room_for_files',
    );
    await leave(link, 'Third');
    const inbox = await owner.inbox();
    expect([textsIn(inbox).length, inbox.state.links[0].isNearlyFull]).toEqual([3, true]);
  });

  test('an upload that is kept unfinished gives way', async () => {
    const { link } = await ownerOfLink(made.home);
    const files = [randomBytes(14 * CHUNK_BYTES)];
    made.meddle = (path) => (path === SENDER_ROUTES.finish ? Response.json({}) : undefined);
    await leave(link, 'Never finished', { files });
    made.meddle = undefined;
    await expect(leave(link, 'A tip', { files })).rejects.toThrow('no_room_for_files');
    await made.home.domain.db
      .updateTable('messages')
      .set({ time: 1 })
      .where('alias', '=', link.alias)
      .execute();
    await leave(link, 'A tip', { files });
  });

  test('a backup has the messages and the replies', async () => {
    const { owner, link } = await ownerOfLink(made.home);
    const file = randomBytes(100);
    const words = await leave(link, 'A tip', { files: [file] });
    const before = await owner.inbox();
    await before.reply(before.state.conversations[0], 'Thanks', newNoteId());
    const folder = await mkdtemp(join(tmpdir(), 'sotto-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    const single = await asSingleMachine(made.home, folder);
    await backUpToKey({ ...made.home.domain, folder: single }, join(folder, 'backup'));
    await restore(join(folder, 'backup'), join(folder, 'data'), OPENERS);
    made.meddle = (path, options) => fetch(path, options);
    const copy = await openHome(join(folder, 'data'));
    made.meddle = (path, options) => fetch(new URL(path, copy.url), options);
    expect(await filesOf(await owner.inbox())).toEqual([file.toString('hex')]);
    expect(await fetchReplies(link, words)).toMatchObject([{ text: 'Thanks' }]);
    await copy.close();
  });
}

/** Its files, without `[cluster]`, so that a backup of them is restored to SQLite. */
async function asSingleMachine({ domain }, within) {
  const folder = join(within, 'original');
  await cp(domain.folder, folder, { recursive: true });
  const path = join(folder, 'sotto.toml');
  await writeFile(path, (await readFile(path, 'utf8')).split('\n[cluster]')[0]);
  return folder;
}

withServers('on two nodes', () => onEveryStore(homeForTests(QUOTA, {})));

describe('on SQLite', () => {
  const made = homeForTests(QUOTA);
  onEveryStore(made);

  test('when requests and answers are lost, the message arrives once, and no chunk is sent more than twice', async () => {
    const { owner, link } = await ownerOfLink(made.home);
    const tries = new Map();
    made.meddle = async (path, _, pass) => {
      tries.set(path, (tries.get(path) ?? 0) + 1);
      const isLost = tries.get(path) === 1 && /messages|chunks\/[25]/.test(path);
      if (isLost && !path.endsWith('2')) await pass();
      return isLost ? Promise.reject(new TypeError('The line is down')) : pass();
    };
    const [file, shares] = [randomBytes(7 * CHUNK_BYTES), []];
    await leave(link, 'A tip', { files: [file], onProgress: ({ share }) => shares.push(share) });
    expect([...tries].filter(([path]) => path.includes('chunks')).map(([, count]) => count)).toEqual([
      1, 1, 2, 1, 1, 2, 1,
    ]);
    expect([shares.toSorted(), shares.at(-1)]).toEqual([shares, 1]);
    const inbox = await owner.inbox();
    expect([textsIn(inbox), await filesOf(inbox)]).toEqual([[['A tip']], [file.toString('hex')]]);
  });

  test('an owner can turn kinds off, and a key that the pin does not vouch for is not used', async () => {
    const [{ owner, link }, other] = [await ownerOfLink(made.home), await ownerOfLink(made.home)];
    const inbox = await owner.inbox();
    await inbox.setSettings(link.alias, { files: false });
    await inbox.setSettings(link.alias, { voice: false });
    await expect(leave(link, 'A tip', { files: ['x'] })).rejects.toThrow('messages_off');
    await leave(link, 'A tip');
    await inbox.setSettings(link.alias, { text: false });
    await expect(leave(link, 'A tip')).rejects.toThrow('messages_off');

    const { key } = await presentKeyOf(made.home.domain.db, link);
    made.meddle = async (path, _, pass) =>
      path === SENDER_ROUTES.mailbox ? Response.json({ ...(await (await pass()).json()), key }) : pass();
    await expect(leave(other.link, 'A tip')).rejects.toThrow('link_unknown');
  });

  test('the work rises with the load, and a cheap or unsolved challenge is refused', async () => {
    const { link } = await ownerOfLink(made.home);
    const { deliveries, links, db } = made.home.domain;
    const work = async () =>
      (await deliveries.offer(await links.open(link.alias))).challenge.parameters.data.work;
    const beginnings = [];
    made.meddle = (path, { body }) =>
      path === SENDER_ROUTES.begin ? void beginnings.push(JSON.parse(body)) : undefined;
    await leave(link, 'A tip');
    const [solved] = beginnings;
    expect([await work(), Object.keys(solved.solution)]).toEqual([16, ['counter', 'derivedKey']]);
    const row = await db
      .deleteFrom('messages')
      .where('alias', '=', link.alias)
      .returningAll()
      .executeTakeFirst();
    const begin = async (body) => (await made.home.api(SENDER_ROUTES.begin, { body })).status;
    expect(await begin({ ...solved, solution: { counter: 1, derivedKey: '00' } })).toBe(409);

    const flood = Array.from({ length: 2 * MESSAGE_LIMITS.messagesPerDoubling }, () => ({
      ...row,
      id: newNoteId(),
    }));
    await db.insertInto('messages').values(flood).execute();
    expect([await work(), await begin(solved)]).toEqual([64, 409]);
    await leave(link, 'It still gets through');
  });

  test('the board has one size, looks random, and changes in one slot for a reply; a full one is reported', async () => {
    const { owner, link } = await ownerOfLink(made.home);
    const board = async () =>
      Buffer.from(await (await made.home.api(SENDER_ROUTES.board, { body: link })).arrayBuffer());
    await leave(link, 'A tip');
    const [empty, inbox] = [await board(), await owner.inbox()];
    const reply = () => inbox.reply(inbox.state.conversations[0], 'a'.repeat(2000), newNoteId());
    await reply();
    const used = await board();
    const slot = (bytes, i) => bytes.subarray(i * SLOT_BYTES, (i + 1) * SLOT_BYTES);
    const slots = [...Array(MESSAGE_LIMITS.replies).keys()];
    const [changed, ...more] = slots.filter((i) => !slot(empty, i).equals(slot(used, i)));
    expect([used.length, more]).toEqual([empty.length, []]);
    expect(gzipSync(used).length).toBeGreaterThan(used.length);

    const { db } = made.home.domain;
    const row = await db
      .selectFrom('messages')
      .selectAll()
      .where((where) => where.and({ alias: link.alias, slot: changed }))
      .executeTakeFirst();
    await db
      .insertInto('messages')
      .values(slots.filter((i) => i !== changed).map((i) => ({ ...row, id: newNoteId(), slot: i })))
      .execute();
    await expect(reply()).rejects.toThrow('board_full');
    await inbox.refresh();
    expect(inbox.state.links[0].isNearlyFull).toBe(true);
  });

  test('a message sends a push of one fixed size', async () => {
    const service = await startPushService();
    onTestFinished(service.close);
    const { owner, link } = await ownerOfLink(made.home);
    const { config, push, devices } = made.home.domain;
    config.push.permitted_origins.push(service.origin);
    const [browser, { publicKey, privateKey }] = [createECDH('prime256v1'), generateVAPIDKeys()];
    const keys = { p256dh: browser.generateKeys('base64url'), auth: randomBytes(16).toString('base64url') };
    const [{ id: device }] = await devices.of(owner.user);
    await push.put({ device, endpoint: `${service.origin}/a`, keys, publicKey, privateKey });
    await leave(link, 'Short');
    await leave(link, 'Long'.repeat(2000), { files: ['x'] });
    await expect.poll(() => service.pushes.length).toBe(2);
    const [first, second] = service.pushes;
    expect([second.body.length, second.headers.topic]).toEqual([first.body.length, 'mail']);
  });
});
