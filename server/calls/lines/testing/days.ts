/** The tests of a simulated day, for a whole one or a part. */
import { expect, onTestFinished, test } from 'vitest';
import { RedisCipher } from '../../../storage/redis/cipher.ts';
import { sharedQueues } from '../../../storage/redis/queues.ts';
import { RedisSession } from '../../../storage/redis/session.ts';
import { createQueues } from '../../../storage/state/queues.ts';
import { sharedServers, withServers } from '../../../testing/stores.ts';
import { CALLERS, simulateDay } from './day.ts';

/** A busy member is asked again after two seconds, and a caller looks at the queue each second. */
const NOTICE_MS = 5000;
const SLOW = { timeout: 600_000 };

export function testDays(share, seeds) {
  async function expectFairDay(nodes, seed) {
    const day = await simulateDay(nodes, seed, share);
    if (share === 1) console.log(JSON.stringify(day));
    expect(day.longestNeedlessMs).toBeLessThan(NOTICE_MS);
    expect(day.droppedWhileWilling).toBe(0);
    expect(Object.values(day.outcomes).reduce((sum, count) => sum + count)).toBe(CALLERS * share);
    // The day must have been hard enough to show anything.
    expect(Math.min(day.longestQueue, day.closedPages, day.outcomes.abandoned)).toBeGreaterThan(1);
  }

  test.each(seeds)('on day %i no caller waits while a willing member is free', SLOW, (seed) =>
    expectFairDay([createQueues()], seed),
  );

  test('they do wait, if callers leave no member to those behind', SLOW, async () => {
    const queues = createQueues();
    const selfish = { ...queues, hold: (line, caller) => queues.hold(line, { ...caller, passed: [] }) };
    expect((await simulateDay([selfish], seeds[0], share)).longestNeedlessMs).toBeGreaterThan(60_000);
  });

  withServers('on two nodes that share Redis', () => {
    test('none waits either', SLOW, async () => {
      const cipher = new RedisCipher(crypto.randomUUID());
      const { redis } = await sharedServers();
      const sessions = [new RedisSession(redis, cipher), new RedisSession(redis, cipher)];
      onTestFinished(() => Promise.all(sessions.map((session) => session.close())));
      await Promise.all(sessions.map((session) => session.open()));
      await expectFairDay(
        sessions.map((session) => sharedQueues(session)),
        seeds[0],
      );
    });
  });
}
