import { mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { identityToRecipient } from 'age-encryption';
import { afterAll, expect, test } from 'vitest';
import { configText, portsFrom, readConfig } from '../../base/config/config.ts';
import { makeBackupKey } from './backup-key.ts';

const folder = await mkdtemp(join(tmpdir(), 'sotto-'));
afterAll(() => rm(folder, { recursive: true }));
const path = join(folder, 'sotto.toml');
const TEXT = configText('minitrue.test', portsFrom());

test.each([
  ['as init wrote it', TEXT],
  ['from Windows, with no end to its last line', `\ufeff${TEXT.replaceAll('\n', '\r\n')}# é`],
  ['with a comment in Latin-1', Buffer.from(`${TEXT}# é\n`, 'latin1')],
  ['with an empty section', TEXT.replace('\n[ports]', '\n[ backup ]  # none yet$&')],
])('a configuration %s gains the public key, and nothing else', async (_, content) => {
  await writeFile(path, content);
  let key;
  await makeBackupKey(folder, async (shown) => {
    key = shown;
  });
  expect((await readConfig(folder)).backup.recipient).toBe(await identityToRecipient(key.identity));
  const added = /(\r?\n\[backup])?\r?\nrecipient = "\w+"(\r?\n$)?/;
  expect((await readFile(path, 'latin1')).replace(added, '')).toBe(Buffer.from(content).toString('latin1'));
  expect((await stat(path)).mode & 0o077).toBe(0);
});

test.each([
  ['has a key already', `${TEXT}[backup]\nrecipient = "age1qqq"\n`, 'a key already'],
  ['has the section on one line', `backup = {}\n${TEXT}`, 'No line can be added'],
  ['would get a key that nobody has seen', TEXT, 'unseen'],
])('a configuration that %s stays as it is', async (_, text, cause) => {
  await writeFile(path, text);
  await expect(makeBackupKey(folder, () => Promise.reject(new Error('unseen')))).rejects.toThrow(cause);
  expect(await readFile(path, 'utf8')).toBe(text);
});
