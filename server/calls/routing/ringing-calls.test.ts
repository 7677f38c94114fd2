import { expect, onTestFinished, test, vi } from 'vitest';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { startHome } from '../../testing/home.ts';
import { RingingCalls } from './ringing-calls.ts';

test('senders that take all they can leave room for a newcomer, and give it back', () => {
  const ringing = new RingingCalls(1000);
  const fill = (sender) => {
    const removers = [];
    while (ringing.hasRoomFor(sender)) removers.push(ringing.add({ sender, callee: 'a', stopDevices() {} }));
    return removers;
  };
  const taken = ['a', 'b', 'c'].map(fill);
  expect(taken.map(({ length }) => length)).toEqual([500, 250, 125]);
  expect(ringing.hasRoomFor('newcomer')).toBe(true);
  for (const remove of taken.flat()) remove();
  expect(fill('a')).toHaveLength(500);
});

test("a flood of calls to one user stops only the flooder's own", () => {
  const ringing = new RingingCalls();
  const stopped = [];
  const add = (sender, n) =>
    ringing.add({ sender, callee: 'julia', stopDevices: () => stopped.push([sender, n]) });
  add('winston', 0);
  for (let n = 0; n <= CALL_LIMITS.ringingPerUser; n++) add('obrien', n);
  add('syme', 0);
  expect(stopped).toEqual([0, 1, 2].map((n) => ['obrien', n]));
});

test('a phone has no more calls than the limit, and their callers cannot tell', async () => {
  const home = await startHome('minitrue.test', '[public]\nhost = "127.0.0.1"\nbind = "127.0.0.1"\n');
  onTestFinished(home.close);
  const callee = await home.registered();
  const callers = [await home.phone(), await home.phone(), await home.phone()];
  for (let n = 0; n <= CALL_LIMITS.ringingPerUser; n++) {
    await (await callers[n % callers.length].call(callee)).ringing();
    callee.respond(await callee.receive('INVITE'), 180);
  }
  const cancel = await callee.receive('CANCEL');
  expect(cancel.callId).toBe(callee.seen.find(({ method }) => method === 'INVITE').callId);
  await vi.waitFor(() => expect(home.stats().calls).toBe(CALL_LIMITS.ringingPerUser + 1));
  expect(callers.flatMap(({ seen }) => seen).filter(({ status }) => status > 407)).toEqual([]);
});
