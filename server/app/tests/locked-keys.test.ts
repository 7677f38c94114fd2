import { randomBytes } from 'node:crypto';
import { cp, link, mkdtemp, open, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { setLocked } from '../../base/lock-folder.ts';
import { initDomain, openDomain } from '../../home/domain.ts';
import { readKeys } from '../../home/keys/keys-file.ts';
import { readAcmeState, writeAcmeState } from '../../http/acme/acme-state.ts';
import {
  backUpToKey,
  filesBelow,
  foundIn,
  OPENERS,
  privateKeysIn,
  setEnvironment,
} from '../../testing/backups.ts';
import { openHome } from '../../testing/home.ts';
import { talk } from '../../testing/phone.ts';
import { sampleFolder } from '../../testing/sample-folder.ts';
import { restore } from '../backup/restore.ts';

const random = () => randomBytes(32).toString('base64');
const [SECRET, OTHER] = [random(), random()];
const ACME = { version: 1, directory: 'https://ca.test/dir', accountKey: random() };
const root = await mkdtemp(join(tmpdir(), 'sotto-'));
let paths = 0;
const newPath = () => join(root, String(++paths));
const clear = newPath();
let secrets;

const give = (secret) => setEnvironment({ SOTTO_KEYS_SECRET: secret });
const loot = async (folder) => foundIn(Object.values(await filesBelow(folder)), secrets);

async function clearCopy() {
  const folder = newPath();
  await cp(clear, folder, { recursive: true });
  return folder;
}

async function lockedCopy() {
  const folder = await clearCopy();
  give(SECRET);
  await setLocked(folder, true);
  return folder;
}

beforeAll(async () => {
  const home = await openHome((await sampleFolder()).folder);
  await home.stop();
  await cp(home.domain.folder, clear, { recursive: true });
  await home.close();
  await writeAcmeState(clear, ACME);
  // A crash has left it.
  await cp(join(clear, 'keys.json'), join(clear, 'keys.json.new'));
  secrets = { ...(await privateKeysIn(clear)), acme: ACME.accountKey };
});
afterAll(() => rm(root, { recursive: true }));

test('a thief finds every key in a data folder, and none once it is locked, where calls go on', async () => {
  expect(await loot(clear)).toEqual(Object.keys(secrets));
  const folder = await lockedCopy();
  const home = await openHome(folder);
  onTestFinished(home.close);
  const caller = await home.phone({ mode: 'privasip2-ecies' });
  expect((await talk(caller, await home.registered())).answer.status).toBe(200);
  await writeAcmeState(folder, ACME);
  expect(await readAcmeState(folder, { acme: ACME })).toEqual(ACME);
  expect(await loot(folder)).toEqual([]);

  await setLocked(folder, false);
  expect(await loot(folder)).toEqual(Object.keys(secrets));
});

test('a domain that is made under a secret writes no file of keys in the clear', async () => {
  const folder = newPath();
  give(SECRET);
  await initDomain(folder, { domain: 'minitrue.test' });
  const home = await openHome(folder);
  onTestFinished(home.close);
  const others = Object.entries(await filesBelow(folder)).filter(
    ([name, content]) =>
      !name.startsWith('sotto.') && !name.endsWith('.new') && !content.includes('sotto locked v1'),
  );
  expect(others.map(([name]) => name)).toEqual(['ca.crt']);
});

test("locking overwrites the old bytes, but not those of somebody's copy", async () => {
  const [folder, copy] = [await clearCopy(), newPath()];
  await link(join(folder, 'ca.key'), copy);
  const old = await open(join(folder, 'keys.json'));
  onTestFinished(() => old.close());
  give(SECRET);
  await setLocked(folder, true);
  expect(foundIn([await old.readFile(), await readFile(copy)], secrets)).toEqual(['ca']);
});

test('a missing, wrong or short secret opens nothing and changes nothing', async () => {
  const folder = await lockedCopy();
  const before = await filesBelow(folder);
  for (const [secret, cause] of [
    ['', 'is locked. Give its secret'],
    [OTHER, 'The secret does not open'],
    ['hunter2', 'at least 32 characters'],
  ]) {
    give(secret);
    await expect(openDomain(folder)).rejects.toMatchObject({
      message: expect.stringContaining(cause),
      exitCode: 78,
    });
    for (const locked of [true, false]) await expect(setLocked(folder, locked)).rejects.toThrow('secret');
  }
  give('');
  await expect(writeAcmeState(folder, ACME)).rejects.toThrow('has been locked');
  expect(await filesBelow(folder)).toEqual(before);
});

test('a secret is refused beside a key in the clear, until the locking is repeated', async () => {
  const folder = await lockedCopy();
  await cp(join(clear, 'keys.json'), join(folder, 'keys.json'));
  await expect(readKeys(folder)).rejects.toThrow('Run "sotto keys lock"');
  await setLocked(folder, true);
  expect(await loot(folder)).toEqual([]);
});

test('a systemd credential gives the secret, and an empty one is not taken for none', async () => {
  const [folder, credentials] = [await lockedCopy(), await mkdtemp(join(root, 'credentials-'))];
  setEnvironment({ SOTTO_KEYS_SECRET: '', CREDENTIALS_DIRECTORY: credentials });
  await readKeys(clear);
  await writeFile(join(credentials, 'sotto-keys'), '');
  await expect(readKeys(clear)).rejects.toThrow('at least 32');
  await writeFile(join(credentials, 'sotto-keys'), `${SECRET}\n`);
  expect((await readKeys(folder)).masterSecret).toBe(secrets.master);
});

test('a backup of a clear folder is locked as it is restored under a secret', async () => {
  const domain = await openDomain(await clearCopy());
  const [file, folder] = [newPath(), newPath()];
  await backUpToKey(domain, file).finally(domain.close);
  give(SECRET);
  await restore(file, folder, OPENERS);
  expect(await loot(folder)).toEqual([]);
});

test('a backup of a locked folder restores under a new secret, and never in the clear', async () => {
  const domain = await openDomain(await lockedCopy());
  const [file, folder] = [newPath(), newPath()];
  await backUpToKey(domain, file).finally(domain.close);
  give('');
  await expect(restore(file, folder, OPENERS)).rejects.toThrow('the old secret or a new one');
  await expect(stat(folder)).rejects.toMatchObject({ code: 'ENOENT' });
  give(OTHER);
  await restore(file, folder, OPENERS);
  expect(await loot(folder)).toEqual([]);
  await setLocked(folder, false);
  expect(await loot(folder)).toEqual(Object.keys(secrets));
});
