/** Stores for a test, on the servers that all files share. */
import { randomBytes } from 'node:crypto';
import { appendFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, describe, inject } from 'vitest';
import { moveToPostgres } from '../app/cluster/move.ts';
import { readConfig } from '../base/config/config.ts';
import { initDomain, openDomain } from '../home/domain.ts';
import { readKeys } from '../home/keys/keys-file.ts';
import { MISSING_SERVERS, postgresUrl } from './servers.ts';

/** A group that needs PostgreSQL and Redis. Without them it skips, or in CI fails. */
export function withServers(name, tests) {
  const skip = Boolean(MISSING_SERVERS) && process.env.CI !== 'true';
  describe.skipIf(skip)(skip ? `${name}: ${MISSING_SERVERS}` : name, () => tests());
}

/** The Unix sockets of the two servers. */
export async function sharedServers() {
  if (MISSING_SERVERS) throw new Error(MISSING_SERVERS);
  return (await fetch(inject('servers'))).json();
}

/** Makes an empty database, and gives its URL. */
export async function newPostgres() {
  const folder = dirname((await sharedServers()).postgres);
  const name = `test_${randomBytes(8).toString('hex')}`;
  const client = new pg.Client(postgresUrl(folder, 'postgres'));
  await client.connect();
  await client.query(`create database ${name} strategy file_copy`).finally(() => client.end());
  return postgresUrl(folder, name);
}

/** For a domain that is opened but not served, and so never asks for Redis. */
export const postgresSection = (url) =>
  `\n[cluster]\npostgres = "${url}"\nredis = "/none"\naddress = "127.0.0.1"\n`;

/** Declares the same tests on SQLite and on PostgreSQL. `open()` gives their domain, over connections of its own. */
export function onBothDatabases(tests) {
  function declare(prepare) {
    let folder;
    const opened = [];
    beforeAll(async () => {
      folder = await mkdtemp(join(tmpdir(), 'sotto-'));
      await initDomain(folder, { domain: 'minitrue.org' });
      await prepare?.(folder);
    });
    afterAll(async () => {
      for (const domain of opened) await domain.close();
      await rm(folder, { recursive: true });
    });
    tests(async () => opened[opened.push(await openDomain(folder)) - 1]);
  }
  describe('on SQLite', () => declare());
  withServers('on PostgreSQL', () =>
    declare(async (folder) => {
      await appendFile(join(folder, 'sotto.toml'), postgresSection(await newPostgres()));
      await moveToPostgres(folder, await readConfig(folder), await readKeys(folder));
    }),
  );
}
