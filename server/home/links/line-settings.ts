/** A line's hours, which the home must know, and its texts for guests, which the home cannot read. */
import type { LineSettings } from '../../../shared/links/api.ts';
import { ALWAYS_OPEN, type Hours } from '../../../shared/links/hours.ts';
import type { Database } from '../../storage/sql/schema.ts';

export const hoursFrom = (stored: string | null | undefined): Hours =>
  stored ? JSON.parse(stored) : ALWAYS_OPEN;

export async function hoursOf(db: Database, id: string): Promise<Hours> {
  const line = await db.selectFrom('lines').select('hours').where('id', '=', id).executeTakeFirst();
  return hoursFrom(line?.hours);
}

export async function settingsOf(db: Database, id: string): Promise<LineSettings> {
  const line = await db
    .selectFrom('lines')
    .select(['hours', 'texts'])
    .where('id', '=', id)
    .executeTakeFirst();
  return { hours: hoursFrom(line?.hours), texts: line?.texts ?? undefined };
}

export async function changeSettings(
  db: Database,
  { id, hours, texts }: Partial<LineSettings> & { id: string },
): Promise<void> {
  await db
    .updateTable('lines')
    .set({ hours: hours && JSON.stringify(hours), texts })
    .where('id', '=', id)
    .execute();
}
