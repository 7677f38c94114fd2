/** If one of these fails after an upgrade of drachtio-srf, read `srf-client.ts` against the new version. */
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createServer, Socket } from 'node:net';
import Srf from 'drachtio-srf';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../edge/testing/live.ts';

const require = createRequire(import.meta.url);

test('the library is the version whose private parts were read', () => {
  expect(require('drachtio-srf/package.json').version).toBe('5.0.29');
});

test('the library keeps its dialogs, its socket and its pings where the client looks for them', async () => {
  const server = createServer((socket) => socket.resume());
  const port = await listen(server);
  const srf = new Srf().on('error', () => {});
  srf.connect({ host: '127.0.0.1', port, secret: 'secret', enablePing: true });
  const { wp } = srf.app.client;
  const [socket] = await once(wp, 'connect');
  onTestFinished(() => {
    socket.destroy();
    server.close();
  });
  expect(socket).toBeInstanceOf(Socket);
  expect(srf._dialogs).toBeInstanceOf(Map);
  expect(wp.mapTimerPing.has(socket)).toBe(false);
  wp.startPinging(socket);
  expect(wp.mapTimerPing.has(socket)).toBe(true);
});

test('the library still reads the environment for each header, which is why the client copies it', () => {
  const { env } = process;
  let reads = 0;
  process.env = new Proxy(env, { get: (_, name) => ++reads && env[name] });
  onTestFinished(() => void Object.assign(process, { env }));
  new Srf.SipMessage('OPTIONS sip:a.test SIP/2.0\r\nSubject: a\r\nDate: b\r\nPriority: c\r\n\r\n');
  expect(reads).toBeGreaterThanOrEqual(3);
});
