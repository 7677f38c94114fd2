import type { Expression } from 'kysely';
import type { Database } from './schema.ts';

/** The users' open browsers notice it, and ask what has changed in their lines and messages. */
export async function tell(db: Database, users: string[] | Expression<{ user: string }>): Promise<void> {
  await db
    .updateTable('accounts')
    .set((row) => ({ news: row('news', '+', 1) }))
    .where('user', 'in', users as string[])
    .execute();
}
