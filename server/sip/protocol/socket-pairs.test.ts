import { once } from 'node:events';
import { createServer } from 'node:http';
import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { acceptPairs } from './socket-pairs.ts';

test('a list of subprotocols that is mostly spaces is refused without holding the process up', () => {
  const upgrade = acceptPairs({ inAll: 1, perAddress: 1 }, () => {});
  const request = { headers: { 'sec-websocket-protocol': `a${' '.repeat(32_000)}b` } };
  const socket = new PassThrough();
  const before = process.cpuUsage();
  upgrade(request, socket, Buffer.alloc(0), '192.0.2.1');
  // Linear work takes microseconds, and quadratic work seconds.
  expect(process.cpuUsage(before).user).toBeLessThan(300_000);
  expect(String(socket.read())).toContain('400 Bad Request');
});

test('the addresses of one IPv6 subscriber share one limit', async () => {
  const upgrade = acceptPairs({ inAll: 10, perAddress: 1 }, (pair) => onTestFinished(() => pair.close()));
  const server = createServer().on('upgrade', (request, socket, head) =>
    upgrade(request, socket, head, request.headers.source),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());

  const opened = [];
  for (const source of ['2001:db8::1', '2001:db8::2', '2001:db8:0:1::1']) {
    const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}`, 'sip', { headers: { source } });
    opened.push(await once(socket, 'open').then(Boolean, () => false));
  }
  expect(opened).toEqual([true, false, true]);
});
