import { once } from 'node:events';
import tls from 'node:tls';
import { expect, test } from 'vitest';
import { createAuthority, issueCertificate, mayCertify } from './authority.ts';

const authority = await createAuthority('minitrue.test');

async function trusts(host) {
  const server = tls.createServer(await issueCertificate(authority, [host]), (socket) => socket.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const socket = tls.connect(server.address().port, '127.0.0.1', {
    ca: authority.cert,
    checkServerIdentity: (_, certificate) => tls.checkServerIdentity(host, certificate),
  });
  const trusted = await once(socket, 'secureConnect').then(
    () => true,
    () => false,
  );
  socket.destroy();
  server.close();
  return trusted;
}

test.each([
  ['sip.minitrue.test', true],
  ['192.168.1.20', true],
  ['bank.example', false],
  ['203.0.113.7', false],
])('whoever trusts the local CA accepts a certificate for %s: %s', async (host, accepted) => {
  expect([await trusts(host), mayCertify('minitrue.test', host)]).toEqual([accepted, accepted]);
});
