import type { Domain } from '../../home/domain.ts';
import { isDamaged } from '../../storage/sql/integrity.ts';
import { RESTORE } from '../../storage/sql/sqlite.ts';
import { type Finding, fault, ok } from './finding.ts';

export async function checkDatabase({ config, db }: Domain): Promise<Finding[]> {
  if (config.cluster) return [ok('PostgreSQL answers. Its pages are not checked from here')];
  return (await isDamaged(db))
    ? [fault('database_damaged', 'The database is damaged', RESTORE)]
    : [ok('The database is whole')];
}
