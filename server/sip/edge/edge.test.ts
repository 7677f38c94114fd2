import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { InternalError } from './base/internal-error.ts';
import { encodeFrame } from './control/frames.ts';
import { startEdge } from './index.ts';
import { edgeOptions, eventually, listen, startLive, TRANSPORTS } from './testing/live.ts';
import { request, wire } from './testing/messages.ts';

const handles = () => process.getActiveResourcesInfo().filter((name) => /TCP|UDP/.test(name)).length;

describe('starting and closing', () => {
  test.each(['udp', 'tcp', 'tls', 'control'])(
    'a busy %s port rejects and leaves nothing open',
    async (name) => {
      let port = await listen(net.createServer());
      if (name === 'udp') {
        const socket = createSocket('udp4');
        await once(socket.bind(0, '127.0.0.1'), 'listening');
        onTestFinished(() => void socket.close());
        port = socket.address().port;
      }
      const options = edgeOptions(name === 'control' ? { control: { port, secret: 'secret' } } : {});
      if (name !== 'control') options.ports[name] = port;
      const before = handles();
      await expect(startEdge(options)).rejects.toMatchObject({ code: 'EADDRINUSE', port });
      await eventually(() => expect(handles()).toBeLessThanOrEqual(before));
    },
  );

  test('close ends every connection, even one in its TLS handshake, and can be repeated', async () => {
    const { edge, peer, disconnect } = await startLive();
    const [, tcp, tls] = await Promise.all(TRANSPORTS.map(peer));
    const silent = net.connect(edge.ports.tls, '127.0.0.1').on('error', () => {});
    await once(silent, 'connect');
    await eventually(() => expect(edge.stats().connections).toBe(4));
    disconnect();
    await Promise.all([edge.close(), edge.close()]);
    await eventually(() => expect([tcp.closed, tls.closed, silent.closed]).toEqual([true, true, true]));
  });
});

describe('the control port', () => {
  test.each([
    [
      'a wrong secret',
      encodeFrame('1|authenticate|guess|') + encodeFrame('2|authenticate|se|cret|'),
      /^\d+#0\|response\|1\|NO\|[^#]*$/,
    ],
    ['a sip frame before the secret', encodeFrame('1|sip||\r\nOPTIONS sip:a.test SIP/2.0\r\n\r\n'), /\|NO\|/],
    ['a length that is no number', 'GET / HTTP/1.1\r\n', /^$/],
    ['an oversized frame', '99999999#', /^$/],
  ])('closes after %s', async (_name, input, output) => {
    const { edge } = await startLive();
    const socket = net.connect(edge.ports.control, '127.0.0.1');
    socket.write(input);
    expect((await socket.toArray()).join('')).toMatch(output);
    expect(edge.stats().transactions).toBe(0);
  });
});

test('a WebSocket without the sip subprotocol is refused', async () => {
  const { ports } = await startLive();
  const [error] = await once(new WebSocket(`ws://127.0.0.1:${ports.ws}/sip`, 'chat'), 'error');
  expect(error.message).toContain('400');
});

test.each([
  [400, wire(request('OPTIONS')).replace('Content-Length: 0', 'Content-Length: -1')],
  [513, wire(request('OPTIONS', { Subject: 'x'.repeat(200_000) }))],
])('a stream that cannot be framed gets %i and is closed', async (status, text) => {
  const { peer } = await startLive();
  const phone = await peer('tcp');
  phone.send(text);
  await phone.next(status);
  await eventually(() => expect(phone.closed).toBe(true));
});

test('an internal error keeps its stack and loses its message', () => {
  const error = new InternalError(new TypeError('alice\n    at 192.0.2.7'));
  expect(error.stack).toMatch(/^InternalError: TypeError in the SIP edge\n {4}at .*edge\.test\.ts/);
  expect(error.stack).not.toMatch(/alice|192\.0\.2/);
});
