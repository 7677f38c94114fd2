import type { Compilable } from 'kysely';
import type { Database } from './schema.ts';

/**
 * A query with one parameter that every call makes, compiled once. No row is kept, so a change by another
 * process shows at once.
 */
export function compileLookup<Row>(
  db: Database,
  build: (key: string) => Compilable<Row>,
): (key: string) => Promise<Row[]> {
  const compiled = build('').compile();
  return async (key) => (await db.executeQuery<Row>({ ...compiled, parameters: [key] })).rows;
}
