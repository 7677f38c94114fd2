// Real sockets on a fake clock.

import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { edgeOptions, eventually, listen } from '../testing/live.ts';
import { request, wire } from '../testing/messages.ts';
import { Simulation } from '../testing/simulation.ts';
import { Sockets } from './sockets.ts';

async function start(overrides) {
  const sim = new Simulation();
  const flows = [];
  const options = edgeOptions(overrides);
  const environment = {
    timers: sim.timers,
    receive: (_bytes, flow) => flows.push(flow),
    onBug: options.onError,
  };
  const sockets = new Sockets(environment, options);
  await sockets.listen();
  onTestFinished(() => sockets.close());
  const connections = (count) => eventually(() => expect(sockets.connections).toBe(count));

  const tcp = async () => {
    const socket = net.connect(sockets.ports.tcp, '127.0.0.1').on('error', () => {});
    await connections(1);
    return socket;
  };
  const webSocket = async (autoPong) => {
    const port = await listen(http.createServer().on('upgrade', sockets.upgrade));
    const socket = new WebSocket(`ws://127.0.0.1:${port}`, 'sip', { autoPong });
    await once(socket, 'open');
    return socket;
  };
  /** Sends a message and then `rest`, and resolves with the flow once the edge has read them. */
  const speak = async (socket, rest = '') => {
    socket[socket.write ? 'write' : 'send'](wire(request('OPTIONS')) + rest);
    await eventually(() => expect(flows).toHaveLength(1));
    return flows.pop();
  };
  return { sim, sockets, connections, tcp, webSocket, speak };
}

test('a connection that never speaks is closed', async () => {
  const { sim, sockets, tcp } = await start();
  await tcp();
  sim.advance(EDGE_LIMITS.firstMessageMs);
  expect(sockets.connections).toBe(0);
});

test('a message that stops half way closes its connection', async () => {
  const { sim, tcp, speak } = await start();
  const flow = await speak(await tcp(), 'INVITE sip:');
  sim.advance(EDGE_LIMITS.halfSentMessageMs);
  expect(flow.open).toBe(false);
});

test('an idle connection lasts as long as its registration', async () => {
  const { sim, tcp, speak } = await start();
  const flow = await speak(await tcp());
  flow.register('bob', 1.5 * EDGE_LIMITS.acceptedIdleMs);
  sim.advance(EDGE_LIMITS.acceptedIdleMs);
  expect(flow.open).toBe(true);
  sim.advance(EDGE_LIMITS.acceptedIdleMs);
  expect([flow.open, sim.timers.size]).toEqual([false, 0]);
});

test.each(['tcp', 'webSocket'])('a %s peer that does not read is dropped', async (name) => {
  const edge = await start();
  const flow = await edge.speak(await edge[name]());
  // The peer shares this event loop, so it reads nothing before the loop ends.
  for (let count = 0; count < 64; count++) flow.send('x'.repeat(2 ** 20));
  await edge.connections(0);
  expect(flow.open).toBe(false);
});

test('a WebSocket lives while it answers pings', async () => {
  const { sim, connections, webSocket } = await start();
  const socket = await webSocket(false);
  for (let round = 0; round < 3; round++) {
    sim.advance(EDGE_LIMITS.webSocketPingMs);
    await once(socket, 'ping');
    socket.pong();
    // The answer to this ping shows that the edge has read the pong before it.
    socket.ping();
    await once(socket, 'pong');
  }
  sim.advance(2 * EDGE_LIMITS.webSocketPingMs);
  await connections(0);
  expect(sim.timers.size).toBe(0);
});

test.each(['udp', 'tls'])('a %s dial that never returns is given up', async (transport) => {
  const { sim, sockets } = await start({ dial: () => new Promise(() => {}) });
  const flow = sockets.dial({ transport, host: 'slow.test', port: 5060 });
  sim.advance(EDGE_LIMITS.connectMs);
  expect([flow.open, sockets.connections]).toEqual([false, 0]);
});
