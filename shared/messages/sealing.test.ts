import { expect, test } from 'vitest';
import { base64url, concat, randomBytes } from '../base/bytes.ts';
import { MESSAGE_LIMITS } from '../base/limits.ts';
import { createAccountKeys } from '../call-keys/account-keys.ts';
import { LAST_WEEK, SEALED_LENGTHS, SLOT_BYTES } from './api.ts';
import { fitsInReply, repliesOn, sealReply } from './board.ts';
import { publish, readerPairOf, sealGrant, signReaderKey, weeklyPairOf } from './grants.ts';
import { guestKeysOf } from './guest-keys.ts';
import { openHead, sealHead } from './head.ts';
import { sealNote } from './note.ts';
import { newWords } from './words.ts';

const place = { alias: 'a'.repeat(32), id: 'b'.repeat(32) };
const key = () => base64url(randomBytes(32));
const words = newWords();
const [guest, other] = [await guestKeysOf(words, place.alias), await guestKeysOf(newWords(), place.alias)];
const weekly = await weeklyPairOf(key());
const seal = (text, by = guest, attachments = []) =>
  sealHead({ text, attachments, chunkKey: key() }, by, weekly.publicKey, place);

test('a head opens only in its own place, and its length shows one of two classes', async () => {
  const [short, page] = [await seal('a'), await seal('я'.repeat(2500))];
  expect(page.length).toBe(short.length);
  expect((await openHead(short, weekly, place)).text).toBe('a');
  for (const moved of [{ alias: 'c'.repeat(32) }, { id: 'c'.repeat(32) }])
    await expect(openHead(short, weekly, { ...place, ...moved })).rejects.toThrow();
});

test('someone who has read a conversation can neither write in it nor open its replies', async () => {
  const reader = { ...other, sender: guest.sender };
  await expect(openHead(await seal('It is me again', reader), weekly, place)).rejects.toThrow('did not sign');
  const board = concat(randomBytes(SLOT_BYTES), await sealReply({ time: 1, text: 'Thanks' }, guest.sender));
  expect(await repliesOn(board, guest)).toEqual([{ time: 1, text: 'Thanks' }]);
  expect([await repliesOn(board, reader), await repliesOn(board, other)]).toEqual([[], []]);
});

test('the same words on another link give other keys', async () => {
  const { sender } = await guestKeysOf(words, 'c'.repeat(32));
  for (const name of Object.keys(sender)) expect(sender[name]).not.toBe(guest.sender[name]);
});

test('the largest of each kind is within what the home takes', async () => {
  const worst = (length) => '\u0001'.repeat(length);
  const file = {
    name: worst(MESSAGE_LIMITS.fileNameLength),
    size: MESSAGE_LIMITS.filesBytes,
    voice: 'audio/webm',
  };
  const head = await seal(
    worst(MESSAGE_LIMITS.textLength),
    guest,
    Array(MESSAGE_LIMITS.files + 1).fill(file),
  );
  expect(head.length).toBeLessThanOrEqual(SEALED_LENGTHS.head);

  const [reply, user] = ['x'.repeat(MESSAGE_LIMITS.replyBytes), 'u'.repeat(48)];
  expect([fitsInReply(reply), fitsInReply(`${reply}x`), fitsInReply(`${reply.slice(1)}\n`)]).toEqual([
    true,
    false,
    false,
  ]);
  expect(await sealReply({ time: 2 ** 32 - 1, text: reply }, guest.sender)).toHaveLength(SLOT_BYTES);
  const note = { conversation: key(), by: user, handler: user, read: 2 ** 31, reply };
  expect((await sealNote(note, key(), place)).length).toBeLessThanOrEqual(SEALED_LENGTHS.note);

  const [account, week] = [await createAccountKeys(), LAST_WEEK - 100];
  const past = Array(MESSAGE_LIMITS.pastKeys).fill([week, key()]);
  const secrets = { card: key(), edition: 2 ** 31, week, seed: key(), past };
  const [{ keys, signed }, reader] = [await publish(secrets, account), await readerPairOf(account)];
  for (const one of [keys[0], await signReaderKey(reader, account)])
    expect(one.length).toBeLessThanOrEqual(SEALED_LENGTHS.key);
  expect((await sealGrant(signed, reader.publicKey)).length).toBeLessThanOrEqual(SEALED_LENGTHS.grant);
});
