import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { lowerLimits } from '../testing/limits.ts';
import { PendingConnections } from './pending-connections.ts';

function start() {
  lowerLimits({
    strangers: 40,
    connectionsPerSecond: 5,
    extraConnectionsAtOnce: 90,
    extraConnectionsPerSecond: 45,
    burstMs: 2000,
  });
  const clock = { now: 0 };
  const pending = new PendingConnections(
    () => clock.now,
    (address) => address === '127.0.0.1',
  );
  const server = new EventEmitter().on('connection', (socket) => Object.assign(socket, { served: true }));
  pending.guardServer(server);
  let port = 0;
  function connect(remoteAddress) {
    const socket = Object.assign(new EventEmitter(), { remoteAddress, remotePort: ++port, open: true });
    socket.destroy = () => Object.assign(socket, { open: false }).emit('close');
    server.emit('connection', socket);
    return socket;
  }
  const many = (count, address) =>
    Array.from({ length: count }, (_, index) => connect(address ?? `10.0.0.${index}`));
  return { clock, pending, connect, many };
}

const open = (sockets) => sockets.filter((socket) => socket.open);

test('a source over its share loses its own oldest, and no other source loses any', () => {
  const { connect, many } = start();
  const [before, squatters, after] = [connect('192.0.2.2'), many(90, '2001:db8::1'), connect('192.0.2.3')];
  expect(open(squatters)).toEqual(squatters.slice(-20));
  expect([before.open, after.open]).toEqual([true, true]);
  connect('2001:db8::2');
  expect(open(squatters)).toHaveLength(19);
});

test('when many sources fill it the oldest goes, and a browser still has enough to load the page', () => {
  const { pending, many } = start();
  const [crowd, browser] = [many(100), many(6, '192.0.2.1')];
  expect([open(crowd), open(browser), pending.size]).toEqual([
    crowd.slice(-34),
    browser,
    EDGE_LIMITS.strangers,
  ]);
  for (const socket of [...crowd, ...browser]) socket.destroy();
  expect(pending.size).toBe(0);
});

test('those that have left take no room, and are never displaced', () => {
  const { pending, connect, many } = start();
  const behindNat = Array.from({ length: 60 }, () => {
    const socket = connect('192.0.2.1');
    pending.leave(socket);
    return socket;
  });
  many(40, '192.0.2.1');
  expect(open(behindNat)).toHaveLength(60);
});

test('connections past their rate never reach the server', () => {
  const { clock, many } = start();
  const served = (address) => many(150, address).filter((socket) => socket.served).length;
  expect([served('192.0.2.1'), served('192.0.2.1'), served('127.0.0.1')]).toEqual([100, 0, 150]);
  clock.now += 1000;
  expect(served('192.0.2.1')).toBe(50);
});

test('sources that flood share one extra rate, and leave every other source its own', () => {
  const { many } = start();
  const served = (address) => many(150, address).filter((socket) => socket.served).length;
  expect(['192.0.2.1', '192.0.2.2', '192.0.2.3'].map(served)).toEqual([100, 10, 10]);
});

test("a proxy's connections count against its clients", () => {
  const { pending, many } = start();
  const sockets = many(90, '127.0.0.1');
  expect(pending.size).toBe(0);
  for (const [index, socket] of sockets.entries())
    pending.enter(socket, index === 0 ? '192.0.2.2' : '192.0.2.1');
  expect(open(sockets)).toEqual([sockets[0], ...sockets.slice(-20)]);
});

test('300 browsers behind one address can all connect at once, and a flood leaves each source its own rate', () => {
  const pending = new PendingConnections(
    () => 0,
    () => false,
  );
  const admitted = (count, address) =>
    Array.from({ length: count }).filter(() => pending.countArrival(address)).length;
  expect(admitted(3 * 300, '192.0.2.1')).toBe(900);
  expect(admitted(10_000, '192.0.2.2')).toBe(180);
  expect(admitted(10_000, '192.0.2.3')).toBe(40);
});
