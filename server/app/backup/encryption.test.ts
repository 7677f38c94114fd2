import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Decrypter, Encrypter, generateX25519Identity } from 'age-encryption';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import {
  backUpToKey,
  filesBelow,
  foundIn,
  IDENTITY,
  OPENERS,
  privateKeysIn,
  RECIPIENT,
  setEnvironment,
} from '../../testing/backups.ts';
import { openHome } from '../../testing/home.ts';
import { sampleFolder } from '../../testing/sample-folder.ts';
import { checkBackup } from '../doctor/backup.ts';
import { backUp } from './backup.ts';
import { readIdentities } from './identity-file.ts';
import { restore } from './restore.ts';

const root = await mkdtemp(join(tmpdir(), 'sotto-'));
let paths = 0;
const newPath = () => join(root, String(++paths));
const file = newPath();
let home;
let secrets;

async function written(content) {
  const path = newPath();
  await writeFile(path, content);
  return path;
}

async function expectRefusal(path, openers, cause) {
  const folder = newPath();
  await expect(restore(path, folder, openers)).rejects.toThrow(cause);
  await expect(stat(folder)).rejects.toMatchObject({ code: 'ENOENT' });
}

beforeAll(async () => {
  home = await openHome((await sampleFolder()).folder);
  await home.domain.accounts.add('emmanuel.goldstein');
  // It makes the backup longer than a few of age's chunks.
  await writeFile(join(home.domain.folder, 'ballast'), randomBytes(200_000));
  secrets = { ...(await privateKeysIn(home.domain.folder)), user: 'emmanuel.goldstein' };
  await backUpToKey(home.domain, file);
});
afterAll(() => home.close().then(() => rm(root, { recursive: true })));

test('a thief finds no key and no name in a backup, and finds them all once it is decrypted', async () => {
  const stolen = await readFile(file);
  expect(foundIn([stolen], secrets)).toEqual([]);
  const decrypter = new Decrypter();
  decrypter.addIdentity(IDENTITY);
  expect(foundIn([Buffer.from(await decrypter.decrypt(stolen))], secrets)).toEqual(Object.keys(secrets));
});

test('nor in what is on the disk while a backup is made, and one that is stopped leaves nothing', async () => {
  const [backups, stop] = [newPath(), new AbortController()];
  await mkdir(backups);
  const before = await readdir(home.domain.folder);
  const { encrypt } = Encrypter.prototype;
  let afterChunk;
  const spy = vi.spyOn(Encrypter.prototype, 'encrypt').mockImplementation(async function (content) {
    async function transform(chunk, output) {
      output.enqueue(chunk);
      await afterChunk();
    }
    return (await encrypt.call(this, content)).pipeThrough(new TransformStream({ transform }));
  });
  onTestFinished(() => spy.mockRestore());

  const seen = [];
  afterChunk = async () => seen.push(...Object.values(await filesBelow(backups)));
  await backUpToKey(home.domain, join(backups, 'whole'));
  expect(seen.some(({ length }) => length > 65_536)).toBe(true);
  expect(foundIn(seen, secrets)).toEqual([]);

  let chunks = 0;
  afterChunk = () => ++chunks === 4 && stop.abort();
  const stopped = backUpToKey(home.domain, join(backups, 'stopped'), stop.signal);
  await expect(stopped).rejects.toMatchObject({ name: 'AbortError' });
  expect([await readdir(backups), await readdir(home.domain.folder)]).toEqual([['whole'], before]);
  await home.addUser();
});

test('with no key and no passphrase a backup is refused, and the doctor names the same command', async () => {
  const [path, command] = [newPath(), `"sotto backup-key --data ${home.domain.folder}"`];
  await expect(backUp(home.domain, path)).rejects.toThrow(command);
  await expect(stat(path)).rejects.toMatchObject({ code: 'ENOENT' });
  expect(checkBackup(home.domain, {})).toMatchObject([
    { state: 'warning', code: 'backup_key_missing', remedy: expect.stringContaining(command) },
  ]);
  const stateWith = (recipient) => checkBackup({ config: { backup: { recipient } } }, {})[0].state;
  expect([RECIPIENT, RECIPIENT.slice(0, -1)].map(stateWith)).toEqual(['ok', 'fault']);
});

test('a passphrase comes before the key, and only the right one restores', async () => {
  const { setPassphrase } = Encrypter.prototype;
  // The real work factor costs seconds. The tests of the commands pay it.
  const spy = vi.spyOn(Encrypter.prototype, 'setPassphrase').mockImplementation(function (passphrase) {
    this.setScryptWorkFactor(4);
    setPassphrase.call(this, passphrase);
  });
  onTestFinished(() => spy.mockRestore());
  const [path, passphrase] = [newPath(), 'oranges and lemons'];
  setEnvironment({ SOTTO_BACKUP_PASSPHRASE: passphrase });
  expect(await backUpToKey(home.domain, path)).toMatchObject({ opensWith: 'passphrase' });
  expect(foundIn([await readFile(path)], secrets)).toEqual([]);
  await expectRefusal(path, OPENERS, 'Put it in SOTTO_BACKUP_PASSPHRASE');
  await expectRefusal(path, { passphrase: 'oranges' }, 'The passphrase does not open');
  expect(await restore(path, newPath(), { passphrase })).toMatchObject({ domain: 'minitrue.test' });
});

test('a wrong identity, and a file that is cut off or changed, are refused by their cause', async () => {
  await expectRefusal(file, { passphrase: 'oranges' }, 'Give its identity with --identity');
  await expectRefusal(file, { identities: [await generateX25519Identity()] }, 'The identity does not open');
  const good = await readFile(file);
  const header = good.indexOf('\n', good.indexOf('\n--- ') + 1) + 1;
  const flipped = (at) => Buffer.from(good.with(at, good.at(at) ^ 1));
  for (const bytes of [
    ...[30, header, header + 16 + 65_552, good.length - 1].map((length) => good.subarray(0, length)),
    ...[header - 5, header, good.length >> 1].map(flipped),
    Buffer.concat([good, Buffer.from('\n')]),
  ])
    await expectRefusal(await written(bytes), OPENERS, 'is damaged or cut short');

  const encrypter = new Encrypter();
  encrypter.addRecipient(RECIPIENT);
  await expectRefusal(await written(await encrypter.encrypt('A holiday photo')), OPENERS, 'is not a backup');
  await expectRefusal(await written('-----BEGIN AGE ENCRYPTED FILE-----\n'), OPENERS, 'text form');
});

test('an identity is found however it was saved, and no error quotes one', async () => {
  const text = `# public key: ${RECIPIENT}\r\n  ${IDENTITY} \r\n`;
  for (const content of [
    text,
    text.toLowerCase(),
    Buffer.from(`\ufeff${text}`, 'utf16le'),
    `{"identity":"${IDENTITY}"}`,
  ])
    expect(await readIdentities(await written(content))).toEqual([IDENTITY]);
  for (const [path, cause] of [
    [await written(RECIPIENT), 'has no line'],
    [await written(IDENTITY.slice(0, -1)), 'mistyped'],
    [IDENTITY, 'takes a file'],
  ]) {
    const { message } = await readIdentities(path).catch((error) => error);
    expect(message).toContain(cause);
    expect(message).not.toContain(IDENTITY.slice(20, 40));
  }
});

const lacksAge = Boolean(spawnSync('age', ['--version']).error) && process.env.CI !== 'true';

test.skipIf(lacksAge)(
  'the age program, if installed, opens a backup, and what it encrypts restores',
  async () => {
    const [clear, again, identity] = [newPath(), newPath(), newPath()];
    execFileSync('age', ['--decrypt', '--identity', await written(IDENTITY), '--output', clear, file]);
    execFileSync('age-keygen', ['--output', identity], { stdio: 'ignore' });
    execFileSync('age', ['--encrypt', '--identity', identity, '--output', again, clear]);
    for (const [path, openers] of [
      [clear, {}],
      [again, { identities: await readIdentities(identity) }],
    ]) {
      const folder = newPath();
      await restore(path, folder, openers);
      expect(secrets).toMatchObject(await privateKeysIn(folder));
    }
  },
);
