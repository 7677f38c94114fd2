import { sql } from 'kysely';
import { listTables } from '../../../../storage/sql/tables.ts';

/** Watches a store in SQLite. Each call of what it gives says whose rows have changed, and puts them back. */
export async function watchRows(db, line) {
  const run = async (text) => (await sql.raw(text).execute(db)).rows;
  const tables = await listTables();
  await run('pragma synchronous = off');
  for (const { name } of tables) await run(`create temp table kept_${name} as select * from ${name}`);

  const differences = tables
    .flatMap(({ name, columns }) => {
      // An account's news only says that something else has changed.
      if (name === 'accounts') columns = columns.filter((column) => column.name !== 'news');
      const row = `json_object('table', '${name}', ${columns.map((column) => `'${column.name}', quote("${column.name}")`)})`;
      const all = columns.map((column) => `"${column.name}"`);
      const only = (a, b) =>
        `select ${row} as row from (select ${all} from ${a} except select ${all} from ${b})`;
      return [only(name, `kept_${name}`), only(`kept_${name}`, name)];
    })
    .join(' union all ');
  const users = new Map((await run('select id, user from devices')).map(({ id, user }) => [id, user]));
  const unquote = (_, value) => (value === 'NULL' ? undefined : (value.replace?.(/^'|'$/g, '') ?? value));
  const owners = new Map([[line.id, 'line']]);
  for (const { alias, user } of await run('select alias, user from links')) owners.set(alias, user ?? 'line');
  for (const { id, alias } of await run('select id, alias from messages')) owners.set(id, owners.get(alias));
  const ownerOf = (row) =>
    [row.line, row.id, row.alias, row.message, row.mailbox?.split(' ')[1]]
      .map((id) => owners.get(id))
      .find(Boolean) ??
    row.user ??
    users.get(row.device) ??
    row.name ??
    row.table;

  return async () => {
    const changed = await run(differences);
    if (changed.length === 0) return [];
    for (const { name } of tables.toReversed()) await run(`delete from ${name}`);
    for (const { name } of tables) await run(`insert into ${name} select * from kept_${name}`);
    return [...new Set(changed.map(({ row }) => ownerOf(JSON.parse(row, unquote))))];
  };
}
