import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ORDERING } from '../../http/ports/challenges.ts';
import { unbuilt } from '../../relay/addon/testing/relays.ts';
import { startHome } from '../../testing/home.ts';
import { NAME, SINGLE_PORT, writeCertificate } from '../../testing/hosting.ts';
import { checkCertificate } from './certificate.ts';
import { checkClock } from './clock.ts';
import { checkNames } from './dns.ts';
import { checkPorts } from './ports.ts';
import { checkServer, refusal } from './server.ts';
import { DAY_MS, examine, problems, shiftClock, start, subjectOf, webServer } from './testing/subjects.ts';

test.each([
  [{}, {}, []],
  [{ 'sip.a.org': [] }, {}, ['fault dns_missing']],
  [{ 'sip.a.org': ['127.0.1.1'] }, {}, ['warning dns_private']],
  [{ 'sip.a.org': ['1.2.3.5'] }, {}, ['warning dns_elsewhere']],
  [{ 'a.org': ['1.2.3.4', '2a00::1'] }, {}, ['fault dns_family']],
  [{ 'a.org': ['1.2.3.4', '2a00::1'] }, { bind: '::' }, []],
])('names: with %j and %j, the findings are %j', async (records, reach, expected) => {
  const config = { public: { host: 'a.org', bind: '0.0.0.0', sip_name: 'sip.a.org', ...reach }, ports: {} };
  const subject = { domain: { config }, resolve: async (name) => records[name] ?? ['1.2.3.4'] };
  expect(await problems(checkNames(subject))).toEqual(expected);
});

test.each([
  [2, []],
  [30, ['warning clock_skew']],
  [-400, ['fault clock_skew']],
  [Number.NaN, ['skipped clock_unknown']],
])('the clock: beside one that is %d s ahead, the findings are %j', async (seconds, expected) => {
  const date = () => new Date(Date.now() + seconds * 1000).toUTCString();
  const url = await webServer((_, response) => response.setHeader('date', date()).end());
  expect(await problems(checkClock(subjectOf({ domain: { folder: '/nonexistent' } }), [url]))).toEqual(
    expected,
  );
});

test('a port that cannot be bound is explained by its cause', () => {
  const causes = ['EACCES', 'EADDRNOTAVAIL'].map((code) => refusal(code, 'TCP 443', 'https', '192.0.2.1'));
  expect(causes).toMatchObject([
    { state: 'warning', code: 'port_privileged', remedy: expect.stringContaining('CAP_NET_BIND_SERVICE') },
    { code: 'bind_address', remedy: expect.stringContaining('public.bind') },
  ]);
});

test('a server that waits for its first certificate is not taken for another program', async () => {
  const { port } = new URL(await webServer((_, response) => response.writeHead(503).end(ORDERING)));
  const { runs, findings } = await checkServer(subjectOf({ domain: { config: { ports: { http: port } } } }));
  expect([runs, await problems(findings)]).toEqual([false, ['fault server_ordering']]);
});

test('certificates: each fault on disk, and each that a client meets', async () => {
  const home = await start(SINGLE_PORT);
  const { folder, config } = home.domain;
  const onDisk = () => problems(checkCertificate(subjectOf(home)));
  const served = (more = {}) => problems(checkPorts(subjectOf(home, more)));

  expect(await served({ roots: [] })).toEqual(Array(2).fill('fault tls_untrusted'));
  for (const [days, expected] of [
    [-2, 'fault certificate_early'],
    [390, 'warning certificate_expiring'],
    [400, 'fault certificate_expired'],
  ]) {
    shiftClock(days * DAY_MS);
    expect(await onDisk()).toEqual([expected]);
  }
  shiftClock(-400 * DAY_MS);
  await writeCertificate(folder);
  vi.useRealTimers();
  await home.restart();
  expect(await served()).toEqual(Array(2).fill('fault tls_time'));

  await writeCertificate(folder, [NAME]);
  await home.restart();
  expect([await onDisk(), await served()]).toEqual([['fault certificate_names'], ['fault tls_name']]);
  await rm(join(folder, 'key.pem'));
  expect(await onDisk()).toEqual(['fault certificate_unusable']);
  config.tls = {};
  expect(await onDisk()).toEqual(['warning certificate_local']);
  config.acme = { directory: 'https://ca.test/dir', names: [] };
  expect(await onDisk()).toEqual(['fault certificate_missing']);
});

test.skipIf(unbuilt)('a server that is well has nothing but a misspelt variable', async () => {
  const [home, other] = await Promise.all([start(SINGLE_PORT), startHome('miniluv.test')]);
  onTestFinished(other.close);
  await home.domain.peers.add(other.name, { url: other.url });
  const findings = await examine(home, {
    env: { SOTTO_PORT_HTTPS: '443', SOTTO_BACKUP_PASSPHRASE: 'oranges' },
  });
  expect(await problems(findings)).toEqual(['warning variable_unknown']);
  expect(findings.map(({ check }) => check).join(' ')).toBe(
    'settings database backup dns dns dns certificate clock server ports ports peers relays relays relays',
  );
});
