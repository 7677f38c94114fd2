/** Certificates that are for servers only, as those of public CAs are. */
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import tls from 'node:tls';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { checkPeer } from '../../app/doctor/peers.ts';
import { createAuthority, issueCertificate } from '../../base/certificates/authority.ts';
import { createLog } from '../../base/log.ts';
import { Directory } from '../../home/federation/directory.ts';
import { createQuotas } from '../../storage/state/quotas.ts';
import { setClock } from '../../testing/clocks.ts';
import { startHome } from '../../testing/home.ts';
import { authority, FILES, NAME, writeCertificate } from '../../testing/hosting.ts';
import { talk } from '../../testing/phone.ts';
import { lacks, runProgram } from '../../testing/programs.ts';

const FOR_SERVERS = { serverAuth: true };

const [home, strict, impostor] = await Promise.all([
  startHome(NAME, ({ folder }) => writeCertificate(folder).then(() => FILES)),
  startHome('miniluv.test', async ({ folder }) => {
    await writeFile(join(folder, 'trusted.pem'), authority.cert);
    return '[tls]\nkey_type = "ecdsa"\nclient_ca = "trusted.pem"\n';
  }),
  createAuthority(NAME),
]);
afterAll(() => Promise.all([home.close(), strict.close()]));
await home.domain.peers.add(strict.name, { url: strict.url });
await strict.domain.peers.add(home.name, { url: home.url });

test('a domain that has one calls a domain that demands a certificate, and its signature says who calls', async () => {
  const { invite } = await talk(await home.phone(), await strict.registered());
  expect(invite.get('Sotto-Provenance')).toBe('signed');
});

async function isServed(certificate) {
  const socket = tls.connect(strict.ports.sips, '127.0.0.1', { ca: strict.ca, ...certificate });
  onTestFinished(() => void socket.destroy());
  await once(socket, 'secureConnect');
  socket.on('error', () => {}).write('\r\n\r\n');
  return new Promise((resolve) => socket.on('data', () => resolve(true)).on('close', () => resolve(false)));
}

test('one is let in only if it is valid, and comes from a named authority', async () => {
  const issue = (issuer, name = NAME, purposes = FOR_SERVERS) =>
    issueCertificate(issuer, [name], 'ecdsa', purposes);
  const withChain = (leaf, { cert }) => ({ key: leaf.key, cert: leaf.cert + cert });
  const server = await issueCertificate(authority, [NAME], 'rsa', FOR_SERVERS);
  expect(await isServed(server)).toBe(true);

  const refused = {
    'from another CA': await issue(impostor),
    'with the chain of another CA': withChain(await issue(impostor), impostor),
    'beside the named CA': withChain(await issue(impostor), authority),
    'signed with another key': await issue({ cert: authority.cert, key: impostor.key }),
    "issued with a server's certificate": withChain(await issue(server), server),
    'for a name that the CA may not certify': await issue(authority, 'miniluv.test'),
    'for another purpose': await issue(authority, NAME, { codeSigning: true }),
  };
  setClock(-400 * 86_400);
  refused.expired = await issue(authority);
  setClock(400 * 86_400);
  for (const [kind, certificate] of Object.entries(refused))
    expect(await isServed(certificate), kind).toBe(false);
});

/** It declines every call, and checks the certificate of a client that shows one. */
async function kamailio(port, required) {
  const { folder } = home.domain;
  await writeFile(join(folder, 'authority.pem'), authority.cert);
  const settings = {
    tls_method: 'TLSv1.2+',
    certificate: join(folder, 'cert.pem'),
    private_key: join(folder, 'key.pem'),
    ca_list: join(folder, 'authority.pem'),
    verify_certificate: 1,
    require_certificate: Number(required),
  };
  const lines = [
    ...['log_stderror=yes', 'children=1', 'tcp_children=1', 'auto_aliases=no', 'dns=no', 'rev_dns=no'],
    ...['enable_tls=yes', `listen=tls:127.0.0.1:${port}`, 'loadmodule "tls.so"', 'loadmodule "sl.so"'],
    ...Object.entries(settings).map(([key, value]) => `modparam("tls", "${key}", ${JSON.stringify(value)})`),
    'request_route { sl_send_reply("603", "Decline"); }\n',
  ];
  const file = join(folder, 'kamailio.cfg');
  await writeFile(file, lines.join('\n'));
  await runProgram('kamailio', ['-DD', '-E', '-f', file, '-Y', folder, '-w', folder], port);
}

test.skipIf(lacks('kamailio')).each([
  ['asks for', false, 603, 'ok'],
  ['requires', true, 502, 'peer_client_certificate'],
])('Kamailio %s a certificate (needs Kamailio)', async (_, required, status, code) => {
  const port = home.ports.http + 20 + Number(required);
  await kamailio(port, required);
  const { domain } = home;
  await domain.peers.add(strict.name, { url: strict.url, via: `sips:127.0.0.1:${port}`, ca: authority.cert });
  const call = await (await home.phone()).call({ home: strict, user: 'smith' });
  expect((await call.final()).status).toBe(status);

  const directory = new Directory(
    domain.peers,
    createQuotas({ exemptLoopback: true }),
    createLog({ write() {} }),
  );
  const peer = await domain.peers.get(strict.name);
  expect(await checkPeer({ domain, patienceMs: 5000 }, directory, peer)).toMatchObject({ code });
});
