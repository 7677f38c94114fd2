import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { OverloadGuard } from '../load/overload-guard.ts';
import { lowerLimits } from '../testing/limits.ts';
import { edgeOptions, listen } from '../testing/live.ts';
import { Simulation } from '../testing/simulation.ts';
import { ReadThrottle } from './read-throttle.ts';
import { Sockets } from './sockets.ts';

const RATE = EDGE_LIMITS.strangerMessagesPerSecond;
const BURST = (RATE * EDGE_LIMITS.burstMs) / 1000;

function start() {
  const sim = new Simulation();
  const guard = new OverloadGuard(
    (address) => address === '127.0.0.1',
    () => sim.now,
  );
  onTestFinished(() => guard.close());
  function connect(address, known = false) {
    const peer = {
      address,
      known,
      state: 'read',
      pause: () => Object.assign(peer, { state: 'paused' }),
      resume: () => Object.assign(peer, { state: 'read' }),
      destroy: () => Object.assign(peer, { state: 'closed' }),
      /** How many of them are taken. */
      send: (count) => Array.from({ length: count }).filter(() => throttle?.takes() !== false).length,
    };
    const throttle = ReadThrottle.of({ guard, timers: sim.timers }, peer, peer);
    return peer;
  }
  return { sim, guard, connect };
}

test('a connection that is ahead of its rate loses nothing, and is read again when that is made up', () => {
  const { sim, connect } = start();
  const peer = connect('192.0.2.1');
  expect([peer.send(BURST), peer.state]).toEqual([BURST, 'read']);
  expect([peer.send(RATE), peer.state]).toEqual([RATE, 'paused']);
  sim.advance(950);
  expect(peer.state).toBe('paused');
  sim.advance(50);
  expect([peer.state, sim.timers.size]).toEqual(['read', 0]);
});

test('one that is far ahead is closed, while its neighbours wait and others notice nothing', () => {
  const { sim, connect } = start();
  const flooder = connect('192.0.2.1');
  expect(flooder.send(10_000)).toBe(
    BURST + (RATE * EDGE_LIMITS.pauseMs) / 1000 + EDGE_LIMITS.messagesInPause,
  );
  expect([flooder.state, sim.timers.size]).toEqual(['closed', 0]);
  const others = [connect('192.0.2.1'), connect('192.0.2.1', true), connect('192.0.2.2')];
  for (const peer of others) peer.send(2);
  expect(others.map(({ state }) => state)).toEqual(['paused', 'read', 'read']);
  expect(connect('127.0.0.1').send(10_000)).toBe(10_000);
});

test('a server that the edge dialled is held to a rate too', async () => {
  const { sim, guard } = start();
  lowerLimits({ burstMs: 10, pauseMs: 10 });
  const options = edgeOptions({ dial: async () => ({ address: '127.0.0.2' }) });
  const sockets = new Sockets({ timers: sim.timers, guard, receive() {}, onBug: options.onError }, options);
  await sockets.listen();
  onTestFinished(() => sockets.close());
  const server = createServer((peer) => peer.on('error', () => {}).write('\r\n\r\n'.repeat(1000)));
  const flow = sockets.dial({ transport: 'tcp', host: 'peer.test', port: await listen(server, '127.0.0.2') });
  await vi.waitFor(() => expect(flow.open).toBe(false), 4000);
});
