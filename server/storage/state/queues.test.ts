import { expect, onTestFinished, test, vi } from 'vitest';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { sharedServers, withServers } from '../../testing/stores.ts';
import { RedisCipher } from '../redis/cipher.ts';
import { sharedQueues } from '../redis/queues.ts';
import { RedisSession } from '../redis/session.ts';
import { createQueues } from './queues.ts';

const SHORT_MS = 200;
const alone = (id, fields = {}) => ({ id, source: id, isBarred: false, passed: [], ...fields });

/** Gives how many are ahead, or nothing if there is no room. */
const holdIn = (queues) => async (line, caller) =>
  (await queues.hold(line, caller))
    ? (await queues.of(line)).findIndex(({ id }) => id === caller.id)
    : undefined;

async function keepsOrder(create) {
  const queues = create();
  const hold = holdIn(queues);
  for (let place = 0; place < CALL_LIMITS.queue; place++)
    expect(await hold('line', alone(`${place}`))).toBe(place);
  expect([await hold('line', alone('late')), await hold('other', alone('late'))]).toEqual([undefined, 0]);
  await queues.leave('line', alone('1'));
  expect([await hold('line', alone('2')), await hold('line', alone('late'))]).toEqual([
    1,
    CALL_LIMITS.queue - 1,
  ]);

  // A barred caller goes last, and leaves their room to others but not to the barred.
  expect(await hold('line', alone('0', { isBarred: true, passed: ['julia'] }))).toBe(CALL_LIMITS.queue - 1);
  expect(await hold('line', alone('prank', { isBarred: true }))).toBeUndefined();
  expect(await hold('line', alone('later'))).toBe(CALL_LIMITS.queue - 1);
  expect((await queues.of('line')).at(-1)).toMatchObject({ id: '0', passed: ['julia'] });

  const crowd = [];
  for (let id = 0; id < CALL_LIMITS.queue; id++)
    crowd.push(await hold('busy', alone(`${id}`, { source: 'one' })));
  expect(crowd.filter((ahead) => ahead !== undefined)).toEqual([0, 1, 2, 3, 4]);
  expect(await hold('busy', alone('4', { source: 'one' }))).toBe(4);
  expect(await hold('busy', alone('other'))).toBe(5);

  // The node of the first caller has died.
  const holdBriefly = holdIn(create(SHORT_MS));
  await holdBriefly('third', alone('silent'));
  await vi.waitFor(async () => expect(await holdBriefly('third', alone('next'))).toBe(0), 10_000);
}

test('a queue keeps its order and its bound, leaves room for other sources, and drops a place that is not held', () =>
  keepsOrder(createQueues));

withServers('in Redis', () => {
  test('it does the same', async () => {
    const session = new RedisSession((await sharedServers()).redis, new RedisCipher(crypto.randomUUID()));
    onTestFinished(() => session.close());
    await session.open();
    await keepsOrder((placeMs) => sharedQueues(session, placeMs));
  });
});
