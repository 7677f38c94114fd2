import { existsSync } from 'node:fs';
import { appendFile, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readConfig } from '../../base/config/config.ts';
import { initDomain, openDomain } from '../../home/domain.ts';
import { newPostgres, postgresSection, withServers } from '../../testing/stores.ts';
import { moveToPostgres } from './move.ts';

withServers('moving to PostgreSQL', () => {
  let folder;
  let single;
  let phone;
  const move = async () => moveToPostgres(folder, await readConfig(folder), single.keys);
  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'sotto-'));
    await initDomain(folder, { domain: 'minitrue.org' });
    single = await openDomain(folder);
    await single.accounts.add('smith');
    phone = await single.devices.addPhone('smith');
  });
  afterAll(() => rm(folder, { recursive: true }));

  test('it needs the section, and nothing runs on the empty database before it', async () => {
    await expect(move()).rejects.toThrow('under [cluster]');
    await appendFile(join(folder, 'sotto.toml'), postgresSection(await newPostgres()));
    await expect(openDomain(folder)).rejects.toThrow('Run "sotto cluster move"');
  });

  test('it refuses while the file is in use, and while PostgreSQL is down', async () => {
    await expect(move()).rejects.toThrow('Stop the server');
    await single.close();
    const config = await readConfig(folder);
    config.cluster.postgres = `postgres://sotto:hunter2@/sotto?host=${folder}`;
    const error = await moveToPostgres(folder, config, single.keys).catch((error) => error);
    expect(error.code).toBe('postgres_unavailable');
    expect(error.message).not.toContain('hunter2');
  });

  test('afterwards the same password works, and the file is out of the way', async () => {
    expect((await move()).tables).toMatchObject({ accounts: 1, devices: 1, invitations: 1 });
    expect(
      ['sotto.db', 'sotto.db-wal', 'sotto.db.moved'].map((name) => existsSync(join(folder, name))),
    ).toEqual([false, false, true]);
    const node = await openDomain(folder);
    expect(await node.devices.withPassword('smith', phone.password)).toMatchObject({ user: 'smith' });
    await node.close();
    await expect(move()).rejects.toThrow('has been moved');
  });

  test('a node with other keys does not start', async () => {
    await writeFile(
      join(folder, 'keys.json'),
      JSON.stringify({ version: 2, signing: single.keys.signing, sealing: [], invitations: 'AAAA' }),
    );
    await expect(openDomain(folder)).rejects.toThrow('Copy keys.json');
  });
});
