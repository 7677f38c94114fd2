import { expect, onTestFinished, test, vi } from 'vitest';
import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import { sharedServers, withServers } from '../../testing/stores.ts';
import { RedisCipher } from '../redis/cipher.ts';
import { sharedQueues } from '../redis/queues.ts';
import { RedisSession } from '../redis/session.ts';
import { createQueues } from './queues.ts';

const SHORT_MS = 200;
const alone = (id) => ({ id, source: id });

async function keepsOrder(create) {
  const queues = create();
  for (let place = 0; place < CALL_LIMITS.queue; place++)
    expect(await queues.hold('line', alone(`${place}`))).toBe(place);
  expect([await queues.hold('line', alone('late')), await queues.hold('other', alone('late'))]).toEqual([
    undefined,
    0,
  ]);
  await queues.leave('line', alone('1'));
  expect([await queues.hold('line', alone('2')), await queues.hold('line', alone('late'))]).toEqual([
    1,
    CALL_LIMITS.queue - 1,
  ]);

  const crowd = [];
  for (let id = 0; id < CALL_LIMITS.queue; id++)
    crowd.push(await queues.hold('busy', { id: `${id}`, source: 'one' }));
  expect(crowd.filter((ahead) => ahead !== undefined)).toEqual([0, 1, 2, 3, 4]);
  expect(await queues.hold('busy', { id: '4', source: 'one' })).toBe(4);
  expect(await queues.hold('busy', alone('other'))).toBe(5);

  // The node of the first caller has died.
  const brief = create(SHORT_MS);
  await brief.hold('third', alone('silent'));
  await vi.waitFor(async () => expect(await brief.hold('third', alone('next'))).toBe(0), 10_000);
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
