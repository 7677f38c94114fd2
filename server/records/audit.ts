/** Who opened or erased call records, when and why. No command deletes an entry, and none holds a revealed name. */
import { randomBytes } from 'node:crypto';
import { OperatorError } from '../errors.ts';
import type { Database } from '../store/schema.ts';

const MAX_REASON_LENGTH = 500;

export interface Warrant {
  /** The account on this machine that ran the command. */
  operator: string;
  reason: string;
}

/** Gives the entry's id. */
export async function writeAudit(
  db: Database,
  action: 'reveal' | 'erase',
  { operator, reason }: Warrant,
  record: string | null,
): Promise<string> {
  // A line break or an escape sequence could forge an entry in the listing.
  if (!reason.trim() || reason.length > MAX_REASON_LENGTH || /\p{Cc}/u.test(reason)) {
    throw new OperatorError(`Give --reason as one line of 1 to ${MAX_REASON_LENGTH} characters.`);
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
