import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import tls from 'node:tls';
import { afterAll, expect, test } from 'vitest';
import { federate, startHome } from '../../testing/home.ts';
import { talk } from '../../testing/phone.ts';
import { readConfig } from '../config/config.ts';
import { createAuthority, issueCertificate } from './authority.ts';
import { readCertified } from './certificates.ts';

const [phones, strangers, open] = await Promise.all([
  createAuthority('phones.test'),
  createAuthority('phones.test'),
  startHome('minitrue.test'),
]);
const trusted = join(open.domain.folder, 'trusted.pem');
await writeFile(trusted, phones.cert + open.ca);
const strict = await startHome('miniluv.test', `[tls]\nkey_type = "ecdsa"\nclient_ca = "${trusted}"\n`);
afterAll(() => Promise.all([open.close(), strict.close()]));

/** The curve of the server's key, if it answers a keep-alive. */
async function visit(certificate) {
  const socket = tls.connect(strict.ports.sips, '127.0.0.1', { ca: strict.ca, ...certificate });
  await once(socket, 'secureConnect');
  const curve = socket.getPeerCertificate().nistCurve;
  socket.on('error', () => {}).write('\r\n\r\n');
  const served = await new Promise((resolve) =>
    socket.on('data', () => resolve(true)).on('close', () => resolve(false)),
  );
  socket.destroy();
  return served && curve;
}

test('with client_ca, only a certificate from a named authority is let in', async () => {
  expect(await visit(await issueCertificate(phones, ['desk.phones.test'], 'ecdsa'))).toBe('P-256');
  expect(await visit(await issueCertificate(strangers, ['desk.phones.test'], 'ecdsa'))).toBe(false);
  expect(await visit({})).toBe(false);
});

test('a domain shows its certificate to one that asks, and browsers need none', async () => {
  await federate(open, strict);
  const { answer } = await talk(await open.phone(), await strict.registered({ transport: 'wss' }));
  expect(answer.status).toBe(200);
});

test('a chain whose second certificate OpenSSL would pass over is refused', async () => {
  const { folder } = open.domain;
  await writeFile(join(folder, 'chain.pem'), phones.cert + strangers.cert.replace(/^/gm, '> '));
  await writeFile(join(folder, 'key.pem'), phones.key);
  await expect(readCertified(folder, 'chain.pem', 'key.pem')).rejects.toThrow('chain.pem is damaged');
});

test.each([
  ['certificate = "a.pem"', 'both certificate and key'],
  ['certificate = "a.pem"\nkey = "b.pem"\nkey_type = "ecdsa"', 'no key_type'],
])('half a setting is refused: %s', async (settings, fault) => {
  const ports = 'ports = { http = 1, https = 2, sip = 3, sips = 4, control = 5 }';
  const text = `version = 1\ndomain = "a.test"\n${ports}\n[tls]\n${settings}`;
  await writeFile(join(open.domain.folder, 'sotto.toml'), text);
  await expect(readConfig(open.domain.folder)).rejects.toThrow(fault);
});
