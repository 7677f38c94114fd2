import { once } from 'node:events';
import { type AddressInfo, createServer as createTcpServer } from 'node:net';
import { connect, createServer, type TLSSocket } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { createAuthority, issueCertificate } from '../../base/certificates/authority.ts';
import { startProxy } from './proxy.ts';

const host = '127.0.0.1';
const authority = await createAuthority('miniluv.test');
const certified = await issueCertificate(authority, [host, 'miniluv.test']);

const OPTIONS = [
  'OPTIONS sip:miniluv.test SIP/2.0',
  'Via: SIP/2.0/TLS 127.0.0.1:5061;branch=z9hG4bKone',
  'From: <sip:minitrue.test>;tag=1',
  'To: <sip:miniluv.test>',
  'Call-ID: c',
  'CSeq: 1 OPTIONS',
  '\r\n',
].join('\r\n');

test('after garbage, and after its neighbour has hung up, the proxy still carries a request and its answer', async () => {
  // The neighbour answers once on each connection.
  const neighbour = createServer(certified, (socket) =>
    socket.once('data', (request) => socket.end(String(request).replace(/.*/, 'SIP/2.0 200 OK'))),
  );
  const spare = createTcpServer();
  const [neighbourPort = 0, port = 0] = await Promise.all(
    [neighbour, spare].map(async (server) => {
      await once(server.listen(0, host), 'listening');
      return (server.address() as AddressInfo).port;
    }),
  );
  await once(spare.close(), 'close');

  const seen: string[] = [];
  const proxy = await startProxy({
    self: { host, port },
    neighbours: [{ domain: 'miniluv.test', host, port: neighbourPort }],
    tls: { ...certified, ca: [authority.cert] },
    onMessage: (text) => seen.push(text),
  });
  onTestFinished(() => proxy.close().then(() => void neighbour.close()));
  const dial = () => connect({ host, port, ca: authority.cert }).setEncoding('utf8');

  const vandal = dial().resume();
  vandal.write('not SIP\r\n\r\n');
  await once(vandal, 'close');
  expect(seen).toEqual([]);

  const sender = dial();
  for (let round = 0; round < 2; round++) {
    const hungUp = once(neighbour, 'secureConnection').then(([socket]) => once(socket as TLSSocket, 'close'));
    sender.write(OPTIONS);
    const [[answer]] = await Promise.all([once(sender, 'data'), hungUp]);
    expect(answer).toMatch(/^SIP\/2\.0 200 OK\r\nVia: [^\r]*z9hG4bKone\r\nFrom/);
  }
  expect(seen).toEqual([
    OPTIONS,
    expect.stringContaining('200 OK'),
    OPTIONS,
    expect.stringContaining('200 OK'),
  ]);
});
