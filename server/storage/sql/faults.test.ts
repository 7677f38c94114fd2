/** What a running domain does when its SQLite file is locked, empty or damaged. */
import { existsSync } from 'node:fs';
import { open, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ROUTES } from '../../../shared/api/home.ts';
import { checkDatabase } from '../../app/doctor/database.ts';
import { createLog } from '../../base/log.ts';
import { openDomain } from '../../home/domain.ts';
import { backUpToKey } from '../../testing/backups.ts';
import { openHome } from '../../testing/home.ts';
import { talk } from '../../testing/phone.ts';
import { sampleFolder } from '../../testing/sample-folder.ts';
import { watchIntegrity } from './integrity.ts';

async function serve(existing) {
  const { folder, browser } = existing ? { folder: existing } : await sampleFolder();
  const home = await openHome(folder);
  onTestFinished(() => home.close());
  return { ...home, browser };
}

const healthOf = async (home) => (await fetch(`${home.url}/healthz`)).text();

describe("while another program holds SQLite's write lock", () => {
  function lock({ folder }) {
    const other = new Sqlite(join(folder, 'sotto.db')).exec('begin immediate');
    onTestFinished(() => other.close());
    return other;
  }

  test('calls, reads and commands that only read go on, and writes wait for their turn', async () => {
    const home = await serve();
    const { domain } = home;
    const [caller, callee] = [await home.phone(), await home.registered()];
    const other = lock(domain);
    const writes = Promise.all([
      domain.accounts.add('parsons'),
      domain.peers.add('x.test', { url: 'https://x.test' }),
    ]);
    const settled = vi.fn();
    writes.then(settled, settled);

    expect((await talk(caller, callee)).answer.status).toBe(200);
    expect((await home.api(ROUTES.vault, { as: home.browser, method: 'GET' })).status).toBe(200);
    await (await openDomain(domain.folder)).close();
    expect(settled).not.toHaveBeenCalled();
    other.close();
    await writes;
  });

  test('a write that has waited too long is refused, and the next one works', async () => {
    const { domain } = await serve();
    const other = lock(domain);
    vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
    onTestFinished(() => vi.useRealTimers());
    const refusal = domain.accounts.add('parsons').catch((error) => error);
    await vi.advanceTimersByTimeAsync(6000);
    expect((await refusal).code).toBe('database_busy');
    other.close();
    await domain.accounts.add('parsons');
  });
});

test.each([
  ['is missing', async () => {}],
  ['is empty', (path) => writeFile(path, '')],
  ['holds no domain', (path) => new Sqlite(path).exec('create table notes (text)').close()],
  ['is damaged', (path) => writeFile(path, Buffer.alloc(8192))],
])('a database that %s does not open, and is left as it is', async (cause, make) => {
  const { folder } = await sampleFolder();
  onTestFinished(() => rm(folder, { recursive: true }));
  const path = join(folder, 'sotto.db');
  await rm(path);
  await make(path);
  const contents = () => existsSync(path) && readFile(path, 'hex');
  const before = await contents();
  await expect(openDomain(folder)).rejects.toThrow(new RegExp(`${cause}.*sotto restore`));
  expect(await contents()).toBe(before);
});

describe('a damaged page', () => {
  /** Overwrites the first page of the vaults, which no start reads. */
  async function damage(folder) {
    const path = join(folder, 'sotto.db');
    const sqlite = new Sqlite(path);
    sqlite.pragma('wal_checkpoint(truncate)');
    const page = sqlite.prepare("select rootpage from sqlite_schema where name = 'vaults'").pluck().get();
    sqlite.close();
    const file = await open(path, 'r+');
    await file.write(Buffer.alloc(4096, 0xaa), 0, 4096, (page - 1) * 4096);
    await file.close();
  }

  test('fails /healthz from the start, the doctor and a backup', async () => {
    const { folder } = await sampleFolder();
    const whole = await openDomain(folder);
    expect(await checkDatabase(whole).finally(whole.close)).toMatchObject([{ state: 'ok' }]);
    await damage(folder);
    const home = await serve(folder);
    expect(await healthOf(home)).toBe('not ready: damaged database\n');
    expect(home.logs.join()).toContain('The database is damaged');
    expect(await checkDatabase(home.domain)).toMatchObject([{ state: 'fault', code: 'database_damaged' }]);
    await expect(backUpToKey(home.domain, join(folder, 'backup'))).rejects.toThrow('is damaged');
  });

  test('fails /healthz as soon as a request meets it', async () => {
    const home = await serve();
    await damage(home.domain.folder);
    await sql`pragma shrink_memory`.execute(home.domain.db);
    expect((await home.api(ROUTES.vault, { as: home.browser, method: 'GET' })).status).toBe(503);
    expect(await healthOf(home)).toBe('not ready: damaged database\n');
  });

  test.each([
    ['that no request meets', damage],
    ['or a file that is deleted', (folder) => rm(join(folder, 'sotto.db'))],
  ])('%s is found while the server runs', async (_, harm) => {
    const { folder } = await sampleFolder();
    const domain = await openDomain(folder);
    const watch = await watchIntegrity(domain.db, join(folder, 'sotto.db'), createLog({ write() {} }), 1);
    onTestFinished(() =>
      watch
        .close()
        .then(domain.close)
        .then(() => rm(folder, { recursive: true })),
    );
    expect(watch.damaged()).toBe(false);
    await harm(folder);
    await vi.waitFor(() => expect(watch.damaged()).toBe(true), 20_000);
  });
});
