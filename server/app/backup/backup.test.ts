import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { Encrypter } from 'age-encryption';
import Sqlite from 'better-sqlite3';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { makeAdminToken } from '../../home/accounts/admin-token.ts';
import { openDomain } from '../../home/domain.ts';
import { Generations } from '../../home/keys/generations.ts';
import { migrations } from '../../storage/sql/migrations/index.ts';
import { backUpToKey as backUp, OPENERS, RECIPIENT } from '../../testing/backups.ts';
import { openHome } from '../../testing/home.ts';
import { connect, connectPhone, talk } from '../../testing/phone.ts';
import { sampleFolder } from '../../testing/sample-folder.ts';
import { newPostgres, withServers } from '../../testing/stores.ts';
import { pack, unpack } from './container.ts';
import { decrypt } from './encryption.ts';
import { restore as restoreWith } from './restore.ts';

const restore = (path, folder) => restoreWith(path, folder, OPENERS);

let root;
let home;
let file;
let saved;
let phones;
let paths = 0;
const newPath = () => join(root, String(++paths));

/** By the database's own list of tables. The embedded relay's row changes by itself. */
async function contentsOf({ db }) {
  const contents = {};
  for (const { name } of await db.introspection.getTables()) {
    const rows = await db.selectFrom(name).selectAll().execute();
    if (name !== 'cluster') contents[name] = rows.map((row) => JSON.stringify({ ...row, seen: 0 })).sort();
  }
  return contents;
}

async function contentsIn(folder) {
  const domain = await openDomain(folder);
  return contentsOf(domain).finally(domain.close);
}

/** The same backup without its encryption, with other lines, and with a digest that fits. */
async function rewritten(change) {
  const { body } = await unpack(decrypt(file, OPENERS), file);
  return buffer(pack([Buffer.from(change(await text(body)))]));
}

/** The same domain as release 0.1.0 would have saved it. The upgrade tests run that release itself. */
async function version1(statement = '') {
  const folder = newPath();
  const { files } = await restore(file, folder);
  const sqlite = new Sqlite(join(folder, 'sotto.db')).exec(`
    create table backup (domain, created); insert into backup values ('minitrue.test', 0);
    create table backup_files (path, mode, content)`);
  const insert = sqlite.prepare('insert into backup_files values (?, 384, ?)');
  for (const name of files) insert.run(name, await readFile(join(folder, name)));
  sqlite.exec(statement).close();
  const bytes = Buffer.concat([Buffer.from('sotto backup v1\n'), await readFile(join(folder, 'sotto.db'))]);
  return Buffer.concat([bytes, createHash('sha256').update(bytes).digest()]);
}

beforeAll(async () => {
  root = await mkdtemp(join(tmpdir(), 'sotto-'));
  home = await openHome((await sampleFolder()).folder);
  const { domain } = home;
  await mkdir(join(domain.folder, 'tls'));
  await writeFile(join(domain.folder, 'tls', 'own.pem'), Buffer.from([0, 255, 10]), { mode: 0o600 });
  await new Generations(domain).rotate();
  await makeAdminToken(domain.db);
  await domain.accounts.disable('julia');
  phones = [await home.phone({ mode: 'privasip2-ecies' }), await home.registered()];
  const { answer } = await connect(...phones);
  file = newPath();
  await backUp(domain, file);
  saved = await contentsOf(domain);
  expect((await phones[0].inDialog(answer, 'BYE').final()).status).toBe(200);
  await home.addUser();
});
afterAll(() => home.close().then(() => rm(root, { recursive: true })));

test('a backup made during a call restores every table and file, and the devices call again', async () => {
  const folder = join(newPath(), 'data');
  const { domain, files } = await restore(file, folder);
  expect(domain).toBe('minitrue.test');
  expect(await contentsIn(folder)).toEqual(saved);
  expect(files).toEqual(
    expect.arrayContaining(['ca.key', 'keys.json', 'relay-keys.json', 'sotto.toml', 'tls/own.pem']),
  );
  for (const name of files)
    expect(await readFile(join(folder, name))).toEqual(await readFile(join(home.domain.folder, name)));
  for (const secret of [file, folder, join(folder, 'sotto.db'), join(folder, 'tls/own.pem')]) {
    expect((await stat(secret)).mode & 0o077).toBe(0);
  }
  expect(
    [...(await readdir(root)), ...(await readdir(folder))].filter((name) => name.includes('unfinished')),
  ).toEqual([]);

  const restored = await openHome(folder);
  onTestFinished(() => restored.close());
  const [caller, callee] = await Promise.all(
    phones.map(({ credentials }) => connectPhone(restored, credentials, { mode: 'privasip2-rsa' })),
  );
  await callee.register();
  expect((await talk(caller, callee)).answer.status).toBe(200);
});

test('a backup may lie in the data folder, and goes into no later one', async () => {
  const [first, second] = ['first', 'second'].map((name) => join(home.domain.folder, name));
  const { files } = await backUp(home.domain, first);
  expect((await backUp(home.domain, second)).files).toEqual(files);
});

test('what a power cut has left is erased by the next backup or restore, but not a backup that may be running', async () => {
  const [backups, folder] = [newPath(), newPath()];
  const running = 'sotto-unfinished-backup-1';
  const yesterday = Date.now() / 1000 - 86_400;
  await mkdir(join(backups, running), { recursive: true });
  for (const name of ['sotto-unfinished-backup-2', '.sotto-backup-aB3xYz', 'photos']) {
    await mkdir(join(backups, name));
    await utimes(join(backups, name), yesterday, yesterday);
  }
  await backUp(home.domain, join(backups, 'new'));
  expect((await readdir(backups)).sort()).toEqual(['new', 'photos', running]);

  for (const name of ['sotto-unfinished-restore-1', '.sotto-restore-aB3xYz'])
    await mkdir(join(folder, name), { recursive: true });
  await restore(file, folder);
  expect((await readdir(folder)).filter((name) => name.includes('restore'))).toEqual([]);
});

test('nothing is overwritten', async () => {
  const before = await readFile(file);
  await expect(backUp(home.domain, file)).rejects.toThrow('exists');
  expect((await readFile(file)).equals(before)).toBe(true);
  await expect(restore(file, home.domain.folder)).rejects.toThrow('already holds a domain');
  for (const name of ['keys.json', 'sotto.db', 'sotto.db-wal']) {
    const folder = newPath();
    await mkdir(folder);
    await writeFile(join(folder, name), 'precious');
    await expect(restore(file, folder)).rejects.toThrow(`${name} exists`);
    expect([await readdir(folder), await readFile(join(folder, name), 'utf8')]).toEqual([[name], 'precious']);
  }
});

test('a backup of version 1 restores, also after its operator has encrypted it', async () => {
  const [old, encrypter] = [await version1(), new Encrypter()];
  encrypter.addRecipient(RECIPIENT);
  for (const bytes of [old, await encrypter.encrypt(old)]) {
    const [path, folder] = [newPath(), newPath()];
    await writeFile(path, bytes);
    await restore(path, folder);
    expect(await contentsIn(folder)).toEqual(saved);
  }
});

test('a backup from before later migrations gets them', async () => {
  const [path, folder] = [newPath(), newPath()];
  const early = (lines) => {
    const about = {
      ...JSON.parse(lines.split('\n')[0]),
      migrations: Object.keys(migrations).sort().slice(0, 1),
    };
    return `${JSON.stringify(about)}\n["accounts",{"user":"smith"}]\n`;
  };
  await writeFile(path, await rewritten(early));
  expect((await restore(path, folder)).tables).toMatchObject({ accounts: 1, cluster: 0 });
});

test('a damaged, foreign or newer file is refused by its cause, and leaves nothing', async () => {
  const spoilt = (good) => [
    ...[16, good.length >> 1, -1].map((at) => Buffer.from(good.with(at, good.at(at) ^ 1))),
    ...[16, 48, good.length - 1].map((length) => good.subarray(0, length)),
    Buffer.concat([good, Buffer.from('\n')]),
  ];
  const cases = [
    ...[await version1(), await rewritten(String)].flatMap(spoilt).map((bytes) => [bytes, 'damaged']),
    ['', 'not a backup'],
    ['SQLite format 3\0', 'not a backup'],
    ['sotto backup v3\n', 'newer release'],
    [await version1("insert into kysely_migration values ('999-future', '2099')"), 'newer release'],
    [await rewritten((lines) => lines.replace('"migrations":[', '$&"999-future",')), 'newer release'],
    [await rewritten((lines) => lines.replace('"ca.crt"', '"../../escaped"')), 'damaged'],
    [await rewritten((lines) => `${lines}["no_such_table",{"user":"smith"}]\n`), 'damaged'],
  ];
  for (const [bytes, cause] of cases) {
    const [bad, folder] = [newPath(), newPath()];
    await writeFile(bad, bytes);
    await expect(restore(bad, folder)).rejects.toThrow(cause);
    await expect(stat(folder)).rejects.toMatchObject({ code: 'ENOENT' });
  }
  await expect(restore(root, newPath())).rejects.toThrow('not a backup');
});

withServers('on PostgreSQL', () => {
  test('a backup goes in and comes out whole, and a database in use is left alone', async () => {
    const environment = process.env;
    const leaveCluster = () => void Object.assign(process, { env: environment });
    onTestFinished(leaveCluster);
    process.env = {
      ...environment,
      SOTTO_CLUSTER_POSTGRES: await newPostgres(),
      SOTTO_CLUSTER_REDIS: 'redis://127.0.0.1',
      SOTTO_CLUSTER_ADDRESS: '127.0.0.1',
    };
    const [node, second, again, single] = [newPath(), newPath(), newPath(), newPath()];
    await restore(file, node);
    expect(await readdir(node)).not.toContain('sotto.db');
    await expect(restore(file, second)).rejects.toThrow('Give an empty one');
    await expect(stat(second)).rejects.toMatchObject({ code: 'ENOENT' });

    const domain = await openDomain(node);
    onTestFinished(() => domain.close());
    expect(await contentsOf(domain)).toEqual(saved);
    await backUp(domain, again);
    leaveCluster();
    await restore(again, single);
    expect(await contentsIn(single)).toEqual(saved);
  });
});
