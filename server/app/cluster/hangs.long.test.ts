/** Real hangs, of a process and of the way between two nodes. `server/calls/process-hangs.test.ts` has the quick case. */
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startHome } from '../../testing/home.ts';
import { talk } from '../../testing/phone.ts';
import { withServers } from '../../testing/stores.ts';

const HANG_MS = 36_000;

test('an INVITE that waited in a socket while the server hung rings nobody', async () => {
  const home = await startHome('minitrue.org');
  onTestFinished(() => home.close());
  const [caller, callee] = [await home.phone(), await home.registered()];
  const call = caller.send(await caller.prepareCall(callee));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, HANG_MS);
  const outcome = await Promise.race([call.final(), callee.receive('INVITE')]);
  expect([outcome.status, callee.rings()]).toEqual([503, 0]);
});

withServers('two nodes', () => {
  test('an order that was held up on its way rings nobody', async () => {
    const a = await startHome('minitrue.org', '', {});
    const b = await a.addNode({ address: '127.0.0.2' });
    const ways = [];
    const hop = createServer((near) => {
      const far = connect(b.ports.sips, '127.0.0.1');
      near.on('data', (bytes) => far.write(bytes));
      far.pipe(near);
      for (const socket of [near, far]) socket.on('error', () => {});
      ways.push({ near, far });
    });
    await once(hop.listen(b.ports.sips, '127.0.0.2'), 'listening');
    onTestFinished(() => Promise.all([a.close(), b.close(), hop.close()]));
    const [caller, callee] = [await a.phone(), await b.registered()];
    await talk(caller, callee);
    await Promise.all([a.idle(), b.idle()]);

    const [{ near, far }] = ways;
    near.pause();
    await caller.call(callee);
    await sleep(HANG_MS);
    const read = far.bytesRead;
    near.resume();
    await vi.waitFor(() => expect(far.bytesRead).toBeGreaterThan(read), 10_000);
    await b.idle();
    expect(callee.rings()).toBe(1);
  });
});
