import { expect, test, vi } from 'vitest';
import { randomBytes } from '../../../shared/base/bytes.ts';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { decodeMessage } from '../../../shared/call-keys/channel.ts';
import { Messenger } from './messenger.ts';

class Channel extends EventTarget {
  readyState = 'open';
  bufferedAmount = 0;
  sent: string[] = [];
  send(data: string) {
    this.sent.push(data);
  }
  close() {
    this.readyState = 'closed';
    this.dispatchEvent(new Event('close'));
  }
}

function pair(calleeAccepts = ['text'], callerAccepts = ['text', 'hold']) {
  const k0 = randomBytes(32);
  const side = (role, accepts) => {
    const channel = new Channel();
    return { channel, messenger: new Messenger(channel, k0, role, accepts) };
  };
  return [side('caller', callerAccepts), side('callee', calleeAccepts)];
}

async function deliver(from, to) {
  await vi.waitUntil(() => from.channel.sent.length > 0, { interval: 1 });
  return to.messenger.open(decodeMessage(from.channel.sent.shift()).data);
}

const hello = { type: 'text', body: 'hello' };

test('only what the other side accepts is sent, and nothing while too much waits', async () => {
  const [caller, callee] = pair();
  expect(caller.messenger.send(hello)).toBe(false);
  await deliver(callee, caller);
  expect(caller.messenger.send({ type: 'hold', held: true })).toBe(false);
  expect(caller.messenger.send(hello)).toBe(true);
  expect(await deliver(caller, callee)).toEqual({ type: 'accepts', types: ['text', 'hold'] });
  expect(await deliver(caller, callee)).toEqual(hello);
  caller.channel.bufferedAmount = 2 ** 18;
  expect(caller.messenger.send(hello)).toBe(false);
});

test('each message gets a receipt, and a receipt gets none', async () => {
  const [caller, callee] = pair(['text', 'hold', 'receipt'], ['receipt']);
  await Promise.all([deliver(callee, caller), deliver(caller, callee)]);
  for (const message of [hello, { type: 'hold', held: true }]) {
    caller.messenger.send(message);
    await deliver(caller, callee);
    expect(await deliver(callee, caller)).toEqual({ type: 'receipt', of: message.type });
  }
  await caller.messenger.close();
  expect(await deliver(caller, callee)).toEqual({ type: 'bye' });
});

test('a side that never answers gets two messages, in the envelope that it passes over', async () => {
  const [{ messenger, channel }] = pair();
  messenger.send(hello);
  await messenger.close();
  expect(channel.sent.map((data) => JSON.parse(data))).toEqual(
    Array(2).fill({ v: 1, type: 'sealed', data: expect.any(String) }),
  );
  expect(Math.max(...channel.sent.map(({ length }) => length))).toBeLessThan(CLIENT_LIMITS.messageLength);
});

test('a bye follows all that was sent, and is not returned', async () => {
  const [caller, callee] = pair();
  await deliver(callee, caller);
  caller.messenger.send(hello);
  await caller.messenger.close();
  const types = [];
  while (caller.channel.sent.length > 0) types.push((await deliver(caller, callee)).type);
  expect(types).toEqual(['accepts', 'text', 'bye']);
  await callee.messenger.close();
  expect(callee.messenger.send(hello)).toBe(false);
  expect(callee.channel.sent).toEqual([]);
});
