import { expect, test, vi } from 'vitest';
import { formatInvitation, homeOfInvitation, readInvitation } from '../api/invitation.ts';
import { base64url, randomBytes, utf8 } from '../base/bytes.ts';
import { ENTRY_LIMITS } from '../base/limits.ts';
import { formatLink, readLink } from '../links/link.ts';
import { Channel } from './channel.ts';
import { answerHandshake, beginHandshake, channelKeysFrom } from './handshake.ts';
import { decodeMessage, encodeMessage } from './messages.ts';
import { RECORD_SIZES } from './records.ts';

const domain = 'minitrue.test';
const { pair, publicKey: key } = await channelKeysFrom(randomBytes(32));
const flipped = (bytes, at) => bytes.map((byte, i) => (i === at ? byte ^ 1 : byte));

async function connected() {
  const { hello, finish } = await beginHandshake({ domain, key });
  const { answer, records: home } = await answerHandshake(domain, pair, hello);
  return { hello, answer, home, browser: await finish(answer) };
}

test('a message of any length arrives whole, in records of the few sizes', async () => {
  const { browser, home } = await connected();
  for (const length of [0, 1, 45, 46, 1005, 1006, 16_365, 16_366, 32_730, 50_000]) {
    const message = randomBytes(length);
    const records = browser.seal(message);
    for (const record of records) expect(RECORD_SIZES).toContain(record.length);
    expect(Buffer.from(records.map((record) => home.open(record)).at(-1)).equals(message)).toBe(true);
    expect(home.unfinished).toBe(0);
  }
  expect([100, 1000].map((length) => home.seal(randomBytes(length))[0].length)).toEqual([1024, 1024]);
});

test('only the holder of the pinned key can answer, and only for its own domain', async () => {
  const other = await channelKeysFrom(randomBytes(32));
  for (const [name, keys] of [
    [domain, other.pair],
    ['miniluv.test', pair],
  ]) {
    const { hello, finish } = await beginHandshake({ domain, key });
    await expect(finish((await answerHandshake(name, keys, hello)).answer)).rejects.toThrow('pinned key');
  }
});

test("an entry that puts its own share in the browser's place is found out, and so is an old answer", async () => {
  const [own, entry] = [await beginHandshake({ domain, key }), await beginHandshake({ domain, key })];
  const mixed = Uint8Array.of(...own.hello.subarray(0, 33), ...entry.hello.subarray(33));
  const { answer } = await answerHandshake(domain, pair, mixed);
  for (const side of [own, entry]) await expect(side.finish(answer)).rejects.toThrow('pinned key');
  await expect(own.finish((await connected()).answer)).rejects.toThrow('pinned key');
  await expect(answerHandshake(domain, pair, flipped(own.hello, 0))).rejects.toThrow('version');
});

test("whoever has the home's lasting key and a recording cannot make the same keys again", async () => {
  const { hello, browser } = await connected();
  const [record] = browser.seal(utf8('secret'));
  const { records: again } = await answerHandshake(domain, pair, hello);
  expect(() => again.open(record)).toThrow('tag');
});

test.for([
  ['altered', ([first]) => [flipped(first, 5)]],
  ['repeated', ([first]) => [first, first]],
  ['dropped', ([, second]) => [second]],
  ['cut', ([first]) => [first.subarray(1)]],
])('a record that is %s is refused', async ([, edit]) => {
  const { browser, home } = await connected();
  const records = edit([...browser.seal(utf8('one')), ...browser.seal(utf8('two'))]);
  for (const record of records.slice(0, -1)) home.open(record);
  expect(() => home.open(records.at(-1))).toThrow();
});

test('a record that is sent back to its sender is refused', async () => {
  const { browser } = await connected();
  expect(() => browser.open(browser.seal(utf8('one'))[0])).toThrow('tag');
});

test('a message has no room for a header, a query or another host', () => {
  const request = { kind: 'request', id: 1, method: 'GET', path: '/api/v1/service' };
  const read = (more) => decodeMessage(encodeMessage({ ...request, ...more }));
  expect(read({ headers: { 'x-forwarded-for': '192.0.2.1' } })).toEqual({
    ...request,
    body: new Uint8Array(),
  });
  for (const path of ['http://a.test/', '/a?b', '/%2e', `/${'a'.repeat(ENTRY_LIMITS.headBytes)}`])
    expect(() => read({ path })).toThrow();
  expect(() => read({ authorization: 'a\r\nb: c' })).toThrow();
});

/** A channel whose other end is in the test's hands. */
async function scripted(keys = pair) {
  const wire = Object.assign(new EventTarget(), {
    sent: [],
    close: vi.fn(),
    send: (bytes) => wire.sent.push(bytes),
  });
  const channel = new Channel(wire, { domain, key });
  const asked = channel.ask({ method: 'GET', path: '/secret' });
  wire.dispatchEvent(new Event('open'));
  await vi.waitFor(() => expect(wire.sent).toHaveLength(1), { interval: 2 });
  const deliver = (bytes) => wire.dispatchEvent(new MessageEvent('message', { data: bytes.slice().buffer }));
  const { answer, records } = await answerHandshake(domain, keys, wire.sent[0]);
  deliver(answer);
  return { wire, channel, asked, records, deliver };
}

test('nothing but the hello is sent to an end that lacks the pinned key', async () => {
  const { wire, channel, asked } = await scripted((await channelKeysFrom(randomBytes(32))).pair);
  expect([await channel.opened, await asked, wire.sent.length]).toEqual([false, undefined, 1]);
  expect(wire.close).toHaveBeenCalledOnce();
});

test('an open channel sends before the next turn, as a closing page needs', async () => {
  const { wire, channel } = await scripted();
  await channel.opened;
  channel.sendSip('BYE');
  expect(wire.sent).toHaveLength(3);
  channel.close();
});

test('a response that has no end closes the channel', async () => {
  const { channel, asked, records, deliver } = await scripted();
  await channel.opened;
  for (const record of records.seal(new Uint8Array(ENTRY_LIMITS.responseBytes + 40_000)).slice(0, -1))
    deliver(record);
  expect([channel.closed.aborted, await asked]).toEqual([true, undefined]);
});

test('a link or an invitation through an entry keeps its key, or else does not work', () => {
  const link = { domain, alias: 'ab'.repeat(16), pin: base64url(new Uint8Array(32).fill(7)), homeKey: key };
  const [ofLink, ofInvitation] = [
    formatLink('', link).slice(7),
    formatInvitation('', 'T'.repeat(24), { domain, key }).slice(1),
  ];
  for (const damage of [(text) => text, (text) => `${text}).`, (text) => text.replaceAll('/', '%2F')]) {
    expect(readLink(damage(ofLink))).toEqual(link);
    expect(readInvitation(damage(ofInvitation))).toBe('T'.repeat(24));
    expect(homeOfInvitation(damage(ofInvitation))).toEqual({ domain, key });
  }
  for (let end = 0; end < ofLink.length; end++) expect(readLink(ofLink.slice(0, end))).toBeUndefined();
  for (let end = 0; end < ofInvitation.length; end++) {
    const cut = ofInvitation.slice(0, end);
    if (!homeOfInvitation(cut)) expect(readInvitation(cut) ?? '').not.toContain('T');
  }
});
