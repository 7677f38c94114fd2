/** Stores for a test, on the servers that all files share. */
import { randomBytes } from 'node:crypto';
import { dirname } from 'node:path';
import pg from 'pg';
import { describe, inject } from 'vitest';
import { openPostgres, openSqlite } from '../store/database.ts';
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

/** Declares the same tests twice. `open` gives a new database with all tables. */
export function onBothDatabases(tests) {
  describe('on SQLite', () => tests(() => openSqlite(':memory:')));
  withServers('on PostgreSQL', () => tests(async () => openPostgres(await newPostgres())));
}
