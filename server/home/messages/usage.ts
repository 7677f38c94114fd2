/** What a link takes, and how much it holds. */
import { statfs } from 'node:fs/promises';
import { sql } from 'kysely';
import { MESSAGE_LIMITS } from '../../../shared/base/limits.ts';
import type { MessageSettings } from '../../../shared/links/api.ts';
import { CHUNK_BYTES, DEFAULT_SETTINGS } from '../../../shared/messages/api.ts';
import type { Config } from '../../base/config/config.ts';
import type { Database } from '../../storage/sql/schema.ts';
import type { DataFolder } from '../keys/data-folder.ts';

const MiB = 1024 * 1024;

export const settingsFrom = (stored: string | null): MessageSettings =>
  stored ? JSON.parse(stored) : DEFAULT_SETTINGS;

/** In chunks. */
export const quotasOf = ({ messages }: Config) => ({
  link: (messages.link_megabytes * MiB) / CHUNK_BYTES,
  domain: (messages.total_megabytes * MiB) / CHUNK_BYTES,
});

const total = (expression: string) => sql<number>`coalesce(sum(${sql.raw(expression)}), 0)`;

/** Only chunks that have arrived count, so nobody can fill a link with mere announcements. */
export const usageOf = (db: Database, alias: string) =>
  db
    .selectFrom('messages')
    .select([
      total('stored').as('chunks'),
      total('case when number is null then 0 else 1 - is_note end').as('messages'),
      total('is_note').as('notes'),
      sql<number>`count(slot)`.as('replies'),
      sql<number>`coalesce(max(number), 0)`.as('lastNumber'),
    ])
    .where('alias', '=', alias)
    .executeTakeFirstOrThrow();

export async function chunksInDomain(db: Database): Promise<number> {
  const rows = db.selectFrom('messages').select(total('stored').as('chunks')).where('stored', '>', 0);
  return (await rows.where('alias', 'is not', null).executeTakeFirstOrThrow()).chunks;
}

/** With no chunks, it asks about a text. PostgreSQL's disk cannot be seen from here. */
export async function hasDiskFor({ config, folder }: DataFolder, chunks: number): Promise<boolean> {
  if (config.cluster) return true;
  const { bavail, bsize } = await statfs(folder);
  const spare = chunks > 0 ? MESSAGE_LIMITS.filesSpareBytes : MESSAGE_LIMITS.textsSpareBytes;
  return bavail * bsize >= spare + chunks * CHUNK_BYTES;
}
