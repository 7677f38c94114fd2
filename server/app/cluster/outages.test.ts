import { Redis } from 'ioredis';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startFaultyProxy } from '../../testing/faulty-proxy.ts';
import { startHome } from '../../testing/home.ts';
import { connect, sdp, talk, targetFor } from '../../testing/phone.ts';
import { startRedis } from '../../testing/servers.ts';
import { newPostgres, sharedServers, withServers } from '../../testing/stores.ts';

const mode = 'privasip2-ecies';
/** A store that hangs takes its whole deadline to notice, so those cases wait for `npm run test:long`. */
const long = (...cases) => (process.env.LONG_TESTS ? cases : []);
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });
const healthOf = async (node) => (await fetch(`${node.url}/healthz`)).text();
const expectHealth = (node, text) => eventually(async () => expect(await healthOf(node)).toBe(`${text}\n`));

/** The final answer to a call that nobody picks up. It may come in place of the challenge. */
async function outcomeOf(caller, callee, options) {
  const seen = caller.seen.length;
  const prepared = await caller.prepareCall(callee, options).catch(() => undefined);
  return prepared ? (await caller.send(prepared).final()).status : caller.seen.slice(seen).at(-1).status;
}

withServers('when a store fails', () => {
  let redis;
  let cables;
  let a;
  let b;
  let caller;
  let callee;
  beforeAll(async () => {
    // A server of its own, because this one is emptied and restarted.
    redis = await startRedis();
    cables = {
      postgres: await startFaultyProxy((await sharedServers()).postgres),
      redis: await startFaultyProxy(redis.socket),
    };
    const database = /\/(test_\w+)/.exec(await newPostgres())[1];
    const postgres = `postgres://sotto@${cables.postgres.address}/${database}`;
    a = await startHome('minitrue.org', '', { postgres, redis: `redis://${cables.redis.address}` });
    b = await a.addNode();
    [caller, callee] = [await a.phone({ mode }), await b.registered({ mode })];
  });
  afterAll(async () => {
    for (const faultyProxy of Object.values(cables)) faultyProxy.mend();
    await Promise.all([a.close(), b.close()]);
    for (const faultyProxy of Object.values(cables)) faultyProxy.close();
    await redis.close();
  });

  const recovered = () => Promise.all([a, b].map((node) => expectHealth(node, 'ok')));
  async function command(...words) {
    const client = new Redis(redis.url);
    await client.call(...words).finally(() => client.disconnect());
  }

  test.each([['postgres', 'cut'], ['redis', 'cut'], ...long(['postgres', 'stall'], ['redis', 'stall'])])(
    'with the way to %s made to %s, new calls get 503, old ones end, and all recovers',
    async (store, fault) => {
      const { answer } = await connect(caller, callee);
      const rings = callee.rings();
      cables[store][fault]();
      const api = a.api('/api/v1/tickets', { as: caller.credentials });
      expect(await outcomeOf(caller, callee)).toBe(503);
      expect(callee.rings()).toBe(rings);
      // Loopback is exempt from the limits, so this route needs only PostgreSQL here.
      expect((await api).status).toBe(store === 'postgres' ? 503 : 200);
      await expectHealth(a, `not ready: ${store}`);

      expect((await caller.inDialog(answer, 'BYE').final()).status).toBe(200);
      callee.respond(await callee.receive('BYE'), 200);
      cables[store].mend();
      await recovered();
      await talk(caller, callee);
    },
  );

  test.each([
    ...long(['is emptied', async () => {}, () => command('flushall')]),
    [
      'restarts from an older snapshot',
      () => command('save'),
      async () => {
        await redis.kill();
        await redis.start();
      },
    ],
  ])('when Redis %s, nothing can be replayed, and registrations come back', async (_, before, lose) => {
    await before();
    const [body, late] = [sdp(), await b.registered({ mode })];
    const target = await targetFor(late, body);
    const { call } = await talk(caller, late, { body, target });
    await lose();

    expect([503, 407, 480]).toContain(await outcomeOf(caller, late, { body, target }));
    // A node may still look well, until its next beat.
    await eventually(async () => expect(await outcomeOf(caller, late, { body, target })).toBe(480));
    await recovered();
    expect((await caller.send(call.request).final()).status).toBe(407);
    expect(late.rings()).toBe(1);
    await talk(caller, late);
  });

  test('a Redis that may evict is not used', async () => {
    await command('config', 'set', 'maxmemory-policy', 'allkeys-lru');
    await expectHealth(a, 'not ready: redis');
    await expect(b.restart()).rejects.toThrow('maxmemory-policy must be noeviction');
  });

  test('the log says which store failed, and names nobody', () => {
    expect(a.logs.join()).toMatch(/"stores":\["postgres"\].*The stores work again/s);
    expect(a.logs.join()).not.toMatch(/someone|127\.0\.0/);
  });
});
