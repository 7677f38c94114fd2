import { sql } from 'kysely';
import { openSqlite } from './database.ts';

export interface Table {
  name: string;
  columns: { name: string; type: string }[];
  /** Its foreign keys: `column` holds values of `table`'s column `to`. */
  references: { column: string; table: string; to: string }[];
}

/**
 * Every table of this release, each after those that it refers to. The migrations are run on an empty database
 * in memory to find them, so no list can fall behind, and the answer is the same for SQLite and PostgreSQL.
 */
export async function listTables(): Promise<Table[]> {
  const db = await openSqlite(':memory:');
  try {
    const tables: Table[] = [];
    for (const { name, columns, isView } of await db.introspection.getTables()) {
      if (isView) continue;
      const { rows } = await sql<Table['references'][number]>`
        select "from" as "column", "table", "to" from pragma_foreign_key_list(${name})`.execute(db);
      tables.push({
        name,
        columns: columns.map((column) => ({ name: column.name, type: column.dataType.toLowerCase() })),
        references: rows,
      });
    }
    return parentsFirst(tables);
  } finally {
    await db.destroy();
  }
}

function parentsFirst(tables: Table[]): Table[] {
  const ordered = new Set<Table>();
  function visit(table: Table): void {
    const parents = tables.filter(({ name }) => table.references.some((key) => key.table === name));
    for (const parent of parents) if (parent !== table) visit(parent);
    ordered.add(table);
  }
  tables.forEach(visit);
  return [...ordered];
}
