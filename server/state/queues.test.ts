import { expect, onTestFinished, test, vi } from 'vitest';
import { sharedServers, withServers } from '../testing/stores.ts';
import { createQueues, MAX_QUEUE } from './queues.ts';
import { Cloak } from './redis/cloak.ts';
import { sharedQueues } from './redis/queues.ts';
import { RedisSession } from './redis/session.ts';

const SHORT_MS = 200;

async function keepsOrder(create) {
  const queues = create();
  for (let place = 0; place < MAX_QUEUE; place++) expect(await queues.hold('line', `${place}`)).toBe(place);
  expect([await queues.hold('line', 'late'), await queues.hold('other', 'late')]).toEqual([undefined, 0]);
  await queues.leave('line', '1');
  expect([await queues.hold('line', '2'), await queues.hold('line', 'late')]).toEqual([1, MAX_QUEUE - 1]);

  // The node of the first caller has died.
  const brief = create(SHORT_MS);
  await brief.hold('third', 'silent');
  await vi.waitFor(async () => expect(await brief.hold('third', 'next')).toBe(0), 10_000);
}

test('a queue keeps its order and its bound, and drops a place that is not held', () =>
  keepsOrder(createQueues));

withServers('in Redis', () => {
  test('it does the same', async () => {
    const session = new RedisSession((await sharedServers()).redis, new Cloak(crypto.randomUUID()));
    onTestFinished(() => session.close());
    await session.open();
    await keepsOrder((placeMs) => sharedQueues(session, placeMs));
  });
});
