/** A domain behind the real PgBouncer, as it comes, and the time-outs that must hold with it and without. */
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { sql } from 'kysely';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { reservePorts } from '../../../e2e/support/ports.ts';
import { startHome } from '../../testing/home.ts';
import { talk } from '../../testing/phone.ts';
import { lacks, runProgram } from '../../testing/programs.ts';
import { newPostgres, sharedServers, withServers } from '../../testing/stores.ts';
import { openPostgres } from './database.ts';

/** Gives the URL of an empty database behind PgBouncer. It hands out its connections in turn, as a busy one does. */
async function behindPgBouncer(mode) {
  const [folder, ports] = [await mkdtemp(join(tmpdir(), 'sotto-pgbouncer-')), await reservePorts()];
  onTestFinished(() => rm(folder, { recursive: true }).then(ports.release));
  const database = /\/(test_\w+)/.exec(await newPostgres())[1];
  const settings = `[databases]
sotto = host=${dirname((await sharedServers()).postgres)} dbname=${database} user=sotto
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${ports.base}
unix_socket_dir =
auth_type = any
pool_mode = ${mode}
server_round_robin = 1
${process.getuid() === 0 ? 'user = nobody' : ''}
`;
  await writeFile(join(folder, 'pgbouncer.ini'), settings);
  await runProgram('pgbouncer', [join(folder, 'pgbouncer.ini')], ports.base);
  const url = `postgres://sotto@127.0.0.1:${ports.base}/sotto`;
  await Promise.all([1, 2, 3].map(() => ask(url, 'select pg_sleep(0.05)')));
  return url;
}

/** As another program that shares the database. */
async function ask(url, query) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(query).finally(() => client.end())).rows;
}

const TIME_OUTS = `select current_setting('statement_timeout') as statement,
  current_setting('idle_in_transaction_session_timeout') as idle`;

async function expectTimeOuts(db, url) {
  const read = async (from) => (await sql.raw(TIME_OUTS).execute(from)).rows[0];
  expect(await read(db)).toEqual({ statement: '3s', idle: '5s' });
  expect(await db.transaction().execute(read)).toEqual({ statement: '3s', idle: '5s' });
  expect(await db.transaction().setAccessMode('read only').execute(read)).toEqual({
    statement: '3s',
    idle: '0',
  });
  expect(await ask(url, TIME_OUTS)).toEqual([{ statement: '0', idle: '0' }]);
}

withServers('PostgreSQL', () => {
  test('every statement has its time-outs, also after one has failed', async () => {
    const url = await newPostgres();
    const db = await openPostgres(url);
    onTestFinished(() => db.destroy());
    await expect(sql`select 1 / 0`.execute(db)).rejects.toMatchObject({ code: '22012' });
    await expectTimeOuts(db, url);
  });

  describe.skipIf(lacks('pgbouncer'))('behind PgBouncer (apt-get install pgbouncer)', () => {
    test.each(['session', 'transaction'])(
      'in %s mode, a domain moves in and carries a call',
      async (mode) => {
        const postgres = await behindPgBouncer(mode);
        const home = await startHome('minitrue.org', '', { postgres });
        onTestFinished(() => home.close());
        const [caller, callee] = [await home.phone(), await home.registered()];
        expect((await talk(caller, callee)).answer.status).toBe(200);
        await expectTimeOuts(home.domain.db, postgres);

        const numbers = Array.from({ length: 100 }, (_, index) => index);
        const echo = async (number) =>
          (await sql`select ${number}::int as n`.execute(home.domain.db)).rows[0].n;
        expect(await Promise.all(numbers.map(echo))).toEqual(numbers);
        // A lock of the session would stay with a pooled connection, and hold up the next upgrade for ever.
        const locks = `select pid from pg_locks join pg_stat_activity using (pid)
        where locktype = 'advisory' and datname = current_database() and state = 'idle'`;
        expect(await ask(postgres, locks)).toEqual([]);
      },
    );
  });
});
