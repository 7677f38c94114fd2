import { appendFile, cp, mkdtemp, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { afterAll, expect, test } from 'vitest';
import { addBackupCommands } from '../cli/backup.ts';
import { addPeerCommands } from '../cli/peers.ts';
import { addUserCommands } from '../cli/users.ts';
import { initDomain } from '../home/domain.ts';
import { readAcmeState } from '../http/acme/acme-state.ts';
import { RECIPIENT } from '../testing/backups.ts';
import { readAuthorities, readCertified } from './certificates/certificates.ts';
import { readText } from './files.ts';

const root = await mkdtemp(join(tmpdir(), 'sotto-'));
await initDomain(join(root, 'sound'), { domain: 'minitrue.test' });
await appendFile(join(root, 'sound', 'sotto.toml'), `[backup]\nrecipient = "${RECIPIENT}"\n`);
afterAll(() => rm(root, { recursive: true }));

/** `FILE` stands for the file. */
const command = (line) => (data, file) => {
  const program = new Command();
  for (const add of [addBackupCommands, addPeerCommands, addUserCommands]) add(program);
  const words = line.split(' ').map((word) => word.replace('FILE', file));
  return program.parseAsync(words.includes('--data') ? words : [...words, '--data', data], { from: 'user' });
};
const TOO_LARGE = 'is larger than 1 MiB';

test.each([
  ['sotto.toml', command('user list'), TOO_LARGE],
  ['keys.json', command('user list'), TOO_LARGE],
  ['acme.json', (data) => readAcmeState(data, {}), TOO_LARGE],
  ['ca.crt', (data) => readCertified(data, 'ca.crt', 'ca.key'), TOO_LARGE],
  ['ca.key', (data) => readCertified(data, 'ca.crt', 'ca.key'), TOO_LARGE],
  ['phones.pem', (data, file) => readAuthorities(data, file, 'tls.client_ca'), TOO_LARGE],
  ['peer.pem', command('peer add a.test --url https://a.test --ca FILE'), TOO_LARGE],
  ['users.csv', command('user import FILE'), 'larger than 4 MiB'],
  ['stray', command('backup FILE.backup'), 'more than 64 MiB'],
  ['foreign', command('restore FILE --data FILE.restored'), 'is not a backup'],
  ['hollow', command('restore FILE --data FILE.restored'), 'is damaged', 'sotto backup v1\n'],
  ['endless', command('restore FILE --data FILE.restored'), 'is damaged', 'sotto backup v2\n'],
  ['headless', command('restore FILE --data FILE.restored'), 'is damaged', 'age-encryption.org/v1\n'],
  ['identity', command('restore FILE --identity FILE --data FILE.restored'), 'has no line'],
])('%s of 2 GB is refused without being read', async (name, use, message, head = '') => {
  const [data, file] = [join(root, name), join(root, name, name)];
  await cp(join(root, 'sound'), data, { recursive: true });
  await appendFile(file, head);
  await truncate(file, 2e9);
  const peakKiB = process.resourceUsage().maxRSS;
  await expect(use(data, file)).rejects.toThrow(message);
  expect(process.resourceUsage().maxRSS - peakKiB).toBeLessThan(200_000);
});

test("the configuration, which may hold the stores' passwords, is for its owner alone", async () => {
  expect((await stat(join(root, 'sound', 'sotto.toml'))).mode & 0o077).toBe(0);
});

test('a file without an end is refused, and so is a folder', async () => {
  await expect(readText('/dev/zero')).rejects.toThrow(TOO_LARGE);
  await expect(readText(root)).rejects.toThrow('is a folder');
});

test('a file of the largest size is read, without its byte-order mark', async () => {
  const text = '#'.repeat(2 ** 20 - 3);
  await writeFile(join(root, 'full'), `\ufeff${text}`);
  expect(await readText(join(root, 'full'))).toBe(text);
});
