/** What every back end must do. In memory, both ends are one object; in Redis, they are two nodes. */

import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { now } from '../../base/clock.ts';
import { sharedServers, withServers } from '../../testing/stores.ts';
import { RedisCipher } from '../redis/cipher.ts';
import { sharedLimiters } from '../redis/limiters.ts';
import { sharedQueues } from '../redis/queues.ts';
import { sharedRegistrations } from '../redis/registrations.ts';
import { sharedReplayMemory } from '../redis/replay.ts';
import { RedisSession } from '../redis/session.ts';
import { createQueues } from './queues.ts';
import { createQuotas } from './quotas.ts';
import { createRegistrations } from './registrations.ts';
import { createReplayMemory } from './replay.ts';

const strictly = { exemptLoopback: false };

function contract(ends) {
  /** Tries something fifty times at once, at the two ends in turn, and counts the successes. */
  const race = async (attempt) =>
    (await Promise.all(Array.from({ length: 50 }, (_, i) => attempt(ends[i % 2])))).filter(Boolean).length;

  async function put(end, fields) {
    const place = { node: end.node, flow: randomUUID(), contactUser: 'c' };
    const registration = { ...place, device: 'd', sealed: true, expires: now() + 60, ...fields };
    await end.registrations.put(registration);
    return registration;
  }
  const contactsOf = async (end, user) =>
    (await end.registrations.of(user)).map(({ contactUser }) => contactUser);

  test('a value is spent once, and never after it has expired', async () => {
    expect(await race(({ replay }) => replay.spend('value', now() + 60))).toBe(1);
    expect(await race(({ replay }) => replay.spend('late', now()))).toBe(0);
    expect(ends[0].replay.key).toEqual(ends[1].replay.key);
  });

  test('a quota is counted once for all, by kind and by source, and asking counts nothing', async () => {
    expect(await race(({ quotas }) => quotas.take('grants', '192.0.2.1'))).toBe(30);
    expect(await race(({ quotas }) => quotas.take('unsigned', '192.0.2.1'))).toBe(20);
    const room = (source) => ends[1].quotas.allows('grants', source);
    expect([await room('192.0.2.1'), await room('192.0.2.2')]).toEqual([false, true]);
    expect(await race(({ quotas }) => quotas.take('grants', '192.0.2.2'))).toBe(30);
  });

  test('a queue has one order and one size', async () => {
    const alone = (id) => ({ id, source: id, isBarred: false, passed: [] });
    const held = [];
    for (let turn = 0; turn <= CALL_LIMITS.queue; turn++)
      held.push(await ends[turn % 2].queues.hold('line', alone(`${turn}`)));
    expect(held.indexOf(false)).toBe(CALL_LIMITS.queue);
    await ends[0].queues.leave('line', alone('0'));
    expect((await ends[1].queues.of('line')).map(({ id }) => id).join('')).toBe('123456789');
  });

  test('either end sees and removes a registration, unless it has expired', async () => {
    const { flow, ...rest } = await put(ends[0], { user: 'smith' });
    await put(ends[0], { user: 'smith', expires: now() });
    expect(await ends[0].registrations.of('smith')).toEqual([{ flow, ...rest }]);
    const seen = await ends[1].registrations.of('smith');
    expect(seen).toMatchObject([rest]);
    await ends[1].registrations.remove(seen[0]);
    expect(await contactsOf(ends[0], 'smith')).toEqual([]);
  });

  test('a refresh keeps one registration', async () => {
    const first = await put(ends[0], { user: 'syme' });
    await put(ends[0], { ...first, expires: first.expires + 1 });
    await ends[0].registrations.remove(first);
    expect(await ends[1].registrations.of('syme')).toMatchObject([{ expires: first.expires + 1 }]);
  });

  test("a place that another user takes no longer gets the first one's calls", async () => {
    const first = await put(ends[0], { user: 'julia' });
    await put(ends[0], { ...first, user: 'parsons' });
    await ends[0].registrations.remove(first);
    expect([await contactsOf(ends[1], 'julia'), await contactsOf(ends[1], 'parsons')]).toEqual([[], ['c']]);
  });

  test('a device that keeps reconnecting pushes out only its own oldest registrations', async () => {
    await put(ends[0], { user: 'obrien', device: 'steady' });
    for (let turn = 0; turn < 20; turn++)
      await put(ends[Math.floor(turn / 15)], { user: 'obrien', contactUser: `${turn}` });
    // Two nodes cannot tell which was first within a millisecond.
    expect((await contactsOf(ends[1], 'obrien')).sort().join()).toBe('12,13,14,15,16,17,18,19,c');
  });
}

describe('in memory', () => {
  const state = {
    replay: createReplayMemory(),
    queues: createQueues(),
    registrations: createRegistrations(),
  };
  contract(Array(2).fill({ ...state, node: 'n', quotas: createQuotas(strictly) }));
});

withServers('in Redis', () => {
  const ends = [];
  beforeAll(async () => {
    const [{ redis }, cipher] = [await sharedServers(), new RedisCipher(randomUUID())];
    for (const session of [new RedisSession(redis, cipher), new RedisSession(redis, cipher)]) {
      await session.open();
      ends.push({
        session,
        node: session.node,
        replay: sharedReplayMemory(session),
        queues: sharedQueues(session),
        registrations: sharedRegistrations(session, 'sip:192.0.2.1:5061;transport=tls'),
        quotas: createQuotas(strictly, sharedLimiters(session)),
      });
    }
  });
  afterAll(() => Promise.all(ends.map(({ session }) => session.close())));
  contract(ends);

  test("a registration that is copied to another user's hash rings nobody", async () => {
    const [{ session, registrations }] = ends;
    const hashOf = (user) => session.key('user', session.cipher.blind('user', user));
    expect(await session.client.copy(hashOf('parsons'), hashOf('goldstein'))).toBe(1);
    expect(await registrations.of('goldstein')).toEqual([]);
  });

  test('the devices of a node that has gone are not rung', async () => {
    expect(await ends[1].registrations.of('parsons')).toHaveLength(1);
    await ends[0].session.close();
    expect(await ends[1].registrations.of('parsons')).toEqual([]);
  });
});
