import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { OperatorError } from '../../base/errors.ts';
import { newPostgres, withServers } from '../../testing/stores.ts';
import { copyTables } from './copy.ts';
import { createSqlite, openPostgres, openSqlite } from './database.ts';
import { listTables } from './tables.ts';

/** More than two batches. */
const ROWS = 250;
const tables = await listTables();

/** A value that differs by row and column, at the edge of its type. A foreign key gets its parent's. */
function sampleOf(table, column, row) {
  const key = table.references.find((reference) => reference.column === column.name);
  if (key) {
    const parent = tables.find(({ name }) => name === key.table);
    return sampleOf(
      parent,
      parent.columns.find(({ name }) => name === key.to),
      row,
    );
  }
  if (column.type === 'bigint') return Number.MAX_SAFE_INTEGER - row;
  if (column.type === 'integer') return 2 ** 31 - 1 - row;
  if (column.type === 'bytea') return Buffer.from([0, 255, row]);
  return `${table.name} ${column.name} ${row} '"\\ é😀`;
}

async function filled(db) {
  for (const table of tables) {
    const rowAt = (_, row) =>
      Object.fromEntries(table.columns.map((column) => [column.name, sampleOf(table, column, row)]));
    await db
      .insertInto(table.name)
      .values(Array.from({ length: ROWS }, rowAt))
      .execute();
  }
  return db;
}

/** Read by the database's own list of tables, not by the one under test. */
async function contentsOf(db) {
  const contents = {};
  for (const { name } of await db.introspection.getTables()) {
    const rows = await db.selectFrom(name).selectAll().execute();
    contents[name] = rows.map((row) => JSON.stringify(row)).sort();
  }
  return contents;
}

const closing = (db) => {
  onTestFinished(() => db.destroy());
  return db;
};

test('a copy is of one moment, and holds no writer up', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'sotto-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const source = closing(await filled(await createSqlite(join(folder, 'db'))));
  const writer = closing(await openSqlite(join(folder, 'db')));
  const target = closing(await openSqlite(':memory:'));
  const before = await contentsOf(source);
  const interrupted = target.withPlugin({
    transformQuery: ({ node }) => node,
    async transformResult({ result }) {
      if (result.numAffectedRows) await writer.deleteFrom('accounts').execute();
      return result;
    },
  });
  await copyTables(source, interrupted);
  expect((await contentsOf(source)).vaults).toEqual([]);
  expect(await contentsOf(target)).toEqual(before);
});

withServers('between SQLite and PostgreSQL', () => {
  let sqlite;
  let postgres;
  beforeAll(async () => {
    sqlite = await filled(await openSqlite(':memory:'));
    postgres = await openPostgres(await newPostgres());
  });
  afterAll(() => Promise.all([sqlite.destroy(), postgres.destroy()]));

  test('a copy that fails at the last table leaves nothing', async () => {
    const last = sql.table(tables.at(-1).name);
    await sql`alter table ${last} add constraint refuse check (false)`.execute(postgres);
    await expect(copyTables(sqlite, postgres)).rejects.toMatchObject({ constraint: 'refuse' });
    await sql`alter table ${last} drop constraint refuse`.execute(postgres);
    expect(Object.values(await contentsOf(postgres)).flat()).toEqual([]);
  });

  test('every row of every table goes there and back unchanged', async () => {
    const original = await contentsOf(sqlite);
    const counts = Object.fromEntries(Object.keys(original).map((name) => [name, ROWS]));
    expect(await copyTables(sqlite, postgres)).toEqual(counts);
    expect(await contentsOf(postgres)).toEqual(original);
    const back = closing(await openSqlite(':memory:'));
    await copyTables(postgres, back);
    expect(await contentsOf(back)).toEqual(original);
  });

  test('a database that holds anything is refused, and left as it is', async () => {
    const small = closing(await openSqlite(':memory:'));
    await small.insertInto('accounts').values({ user: 'smith' }).execute();
    const before = await contentsOf(postgres);
    await expect(copyTables(small, postgres)).rejects.toThrow(OperatorError);
    expect(await contentsOf(postgres)).toEqual(before);
  });
});
