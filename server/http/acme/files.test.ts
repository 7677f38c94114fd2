import { X509Certificate } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { issueCertificate } from '../../base/certificates/authority.ts';
import { eventually, talk, unbuilt } from '../../relay/addon/testing/relays.ts';
import * as hosting from '../../testing/hosting.ts';
import { connect } from '../../testing/phone.ts';

const { authority, FILES, handshake, hostedHome, NAME, PUBLIC, phoneAt, relayedAt, serialAt } = hosting;

const withFiles = (more = '') =>
  hostedHome(async ({ folder }) => {
    await hosting.writeCertificate(folder);
    await writeFile(join(folder, 'phones.pem'), authority.cert);
    return PUBLIC + FILES + more;
  });

test.skipIf(unbuilt)('new files are served on all three ports, and a call goes on', async () => {
  const home = await withFiles('client_ca = "phones.pem"\n');
  const { https, sips, turns } = home.ports;
  const { folder } = home.domain;
  const own = await issueCertificate(authority, [`desk.${NAME}`], 'ecdsa');
  const [caller, callee] = [
    await phoneAt(home, 'wss', https, NAME),
    await phoneAt(home, 'tls', sips, NAME, own),
  ];
  const { answer } = await connect(caller, callee);
  const [a, b] = [await relayedAt(home, turns, NAME), await relayedAt(home, turns, NAME)];
  await talk(a, b);
  const serials = () => Promise.all([https, sips, turns].map((port) => serialAt(home, port, NAME)));
  const before = await serials();

  // A renewal that is half done changes nothing.
  const next = await issueCertificate(authority, [NAME], 'ecdsa');
  await writeFile(join(folder, 'cert.pem'), next.cert);
  await eventually(() => expect(home.logs.join('')).toContain('is not the key of the first certificate'));
  expect(await serials()).toEqual(before);

  await writeFile(join(folder, 'key.pem'), next.key);
  await eventually(() => expect(home.logs.join('')).toContain('The certificate is renewed'));
  expect(await serials()).toEqual(Array(3).fill(new X509Certificate(next.cert).serialNumber));

  await talk(a, b);
  const bye = caller.inDialog(answer, 'BYE');
  callee.respond(await callee.receive('BYE'), 200);
  expect((await bye.final()).status).toBe(200);

  // The new context still knows whom to let in.
  expect((await phoneAt(home, 'tls', sips, NAME, own)).registration.status).toBe(200);
  const stranger = await handshake(home, sips, NAME);
  stranger.write('\r\n\r\n');
  await new Promise((resolve) => stranger.resume().on('close', resolve));
  expect(stranger.bytesRead).toBe(0);
});

test('files that cannot be used stop the start, and say why', async () => {
  const home = await withFiles();
  const { folder } = home.domain;
  const other = await issueCertificate(authority, [NAME], 'ecdsa');
  const brokenLink = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
  for (const [spoil, cause] of [
    [() => rm(join(folder, 'key.pem')), 'key.pem cannot be read (ENOENT)'],
    [() => writeFile(join(folder, 'cert.pem'), ''), 'cert.pem is not a certificate'],
    [() => writeFile(join(folder, 'key.pem'), other.cert), 'key.pem is not a private key'],
    [() => writeFile(join(folder, 'key.pem'), other.key), 'is not the key of'],
    [() => writeFile(join(folder, 'cert.pem'), brokenLink, { flag: 'a' }), 'cannot use the chain'],
  ]) {
    await hosting.writeCertificate(folder);
    await spoil();
    await expect(home.restart()).rejects.toThrow(cause);
  }
  await expect(fetch(`${home.url}/healthz`)).rejects.toThrow();
});
