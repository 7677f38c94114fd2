import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { now } from '../../base/clock.ts';
import { createLog } from '../../base/log.ts';
import { setClock } from '../../testing/clocks.ts';
import { sharedServers, withServers } from '../../testing/stores.ts';
import { RedisCipher } from './cipher.ts';
import { watchRedisClock } from './clock.ts';
import { sharedRegistrations } from './registrations.ts';
import { RedisSession } from './session.ts';

withServers('a node whose clock is set', () => {
  test('keeps its registrations, goes on serving, and names the clock', async () => {
    const session = new RedisSession((await sharedServers()).redis, new RedisCipher(randomUUID()));
    onTestFinished(() => session.close());
    await session.open();
    const registrations = sharedRegistrations(session, 'sip:192.0.2.1:5061;transport=tls');
    const place = { node: session.node, flow: 'flow', contactUser: 'c' };
    await registrations.put({ ...place, user: 'smith', device: 'd', sealed: true, expires: now() + 600 });

    setClock(7200);
    await vi.waitFor(async () => expect(await registrations.of('smith')).toHaveLength(1), 10_000);
    setClock(-14_400);
    await vi.waitFor(() => expect(session.ready).toBe(true), 10_000);

    const lines = [];
    onTestFinished(watchRedisClock(session.client, createLog({ write: (line) => lines.push(line) })));
    await vi.waitFor(() => expect(lines.join()).toMatch(/clock is 7\d{3} s behind that of Redis/), 10_000);
  });
});
