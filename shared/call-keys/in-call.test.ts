import { expect, test } from 'vitest';
import { base64url, fromBase64url, randomBytes } from '../base/bytes.ts';
import { CLIENT_LIMITS } from '../base/limits.ts';
import { decodeMessage, encodeMessage } from './channel.ts';
import { readInCall } from './in-call.ts';
import { MessageChain } from './message-chain.ts';

const k0 = randomBytes(32);
const chain = (speaker = 'caller', key = k0) => new MessageChain(key, speaker);
const text = (body: string) => JSON.stringify({ type: 'text', body });
const refused = { code: 'bad_message' };

test('messages open in the order sealed, awaited or not, and each has its own key', async () => {
  const [out, back] = [chain(), chain()];
  const bodies = ['same', 'same', '🕊 <b>ü</b>'];
  const sealed = await Promise.all(bodies.map((body) => out.seal(text(body))));
  expect(new Set(sealed).size).toBe(3);
  const opened = await Promise.all(sealed.map((each) => back.open(each)));
  expect(opened.map(readInCall)).toEqual(bodies.map((body) => ({ type: 'text', body })));
});

test('a hold, a bye, the longest transfer and a short text have one length', async () => {
  const target = { user: 'u'.repeat(48), domain: 'd'.repeat(253) };
  const messages = [{ type: 'bye' }, { type: 'hold', held: true }, { type: 'transfer', target }];
  const all = [...messages.map((message) => JSON.stringify(message)), text('no'), text('x'.repeat(700))];
  const sealed = await Promise.all(all.map((json) => chain().seal(json)));
  expect(new Set(sealed.map(({ length }) => length))).toEqual(new Set([1047]));
});

test('the longest text fits the channel of every release', async () => {
  const body = '\0'.repeat(CLIENT_LIMITS.textLength);
  const { data } = decodeMessage(encodeMessage({ type: 'sealed', data: await chain().seal(text(body)) }));
  expect(readInCall(await chain().open(data))).toEqual({ type: 'text', body });
});

test('a message that is replayed, skipped to, reflected, foreign, cut or changed does not open', async () => {
  const out = chain();
  const [first, second] = [await out.seal(text('one')), await out.seal(text('two'))];
  const used = chain();
  await used.open(first);
  const bytes = fromBase64url(first);
  const changed = [0, 1, 400, bytes.length - 1].map((at) => base64url(bytes.with(at, bytes[at] ^ 1)));
  for (const [receiver, sealed] of [
    [used, first],
    [chain(), second],
    [chain('callee'), first],
    [chain('caller', randomBytes(32)), first],
    ...['', first.slice(0, -4), ...changed].map((bad) => [chain(), bad]),
  ]) {
    await expect(receiver.open(sealed)).rejects.toMatchObject(refused);
  }
});

test('the format is fixed', async () => {
  const sealed = await chain('caller', new Uint8Array(32)).seal('{"type":"bye"}');
  expect(`${sealed.slice(0, 24)}…${sealed.slice(-24)}`).toMatchInlineSnapshot(
    `"AcDj9b8ZPEmnZmaCWt0GHnIt…8uaQeyXgQT4ZSM0sF2OQJVBU"`,
  );
});

test('a later type is passed over, and a bad message of a known type is refused', () => {
  expect(readInCall('{"type":"confetti"}')).toBeUndefined();
  expect(readInCall('{"type":"bye","why":"later"}')).toEqual({ type: 'bye' });
  for (const bad of [
    '[]',
    '{',
    text(''),
    text('x'.repeat(CLIENT_LIMITS.textLength + 1)),
    '{"type":"transfer","target":{"user":"a>\\r\\nb","domain":"miniluv.org"}}',
    '{"type":"video","camera":{"on":true,"ssrc":"1\\r\\na=x"},"screen":{"on":true,"ssrc":2}}',
  ]) {
    expect(() => readInCall(bad)).toThrow('bad_message');
  }
});
