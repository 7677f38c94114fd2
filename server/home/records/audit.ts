/** Who opened or erased call records, when and why. No command deletes an entry, and none holds a revealed name. */

import { randomBytes } from 'node:crypto';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { OperatorError } from '../../base/errors.ts';
import type { Database } from '../../storage/sql/schema.ts';

export interface AuditNote {
  /** The account on this machine that ran the command. */
  operator: string;
  reason: string;
}

/** Gives the entry's id. */
export async function writeAudit(
  db: Database,
  action: 'reveal' | 'erase',
  { operator, reason }: AuditNote,
  record: string | null,
): Promise<string> {
  // A line break or an escape sequence could forge an entry in the listing.
  if (!reason.trim() || reason.length > ACCOUNT_LIMITS.reasonLength || /\p{Cc}/u.test(reason)) {
    throw new OperatorError(`Give --reason as one line of 1 to ${ACCOUNT_LIMITS.reasonLength} characters.`);
  }
  const id = randomBytes(8).toString('hex');
  await db.insertInto('audit').values({ id, time: Date.now(), action, operator, reason, record }).execute();
  return id;
}

/** The oldest first. */
export async function listAudit(db: Database) {
  const rows = await db.selectFrom('audit').selectAll().orderBy('time').execute();
  return rows.map((row) => ({ ...row, time: new Date(row.time).toISOString() }));
}
