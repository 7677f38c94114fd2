/** Reading, opening and erasing call records. */

import { formatAddress } from '../../../shared/base/address.ts';
import { decodeClaim, decodeEnvelope } from '../../../shared/sealed-id/format.ts';
import { createWebCryptoOpener } from '../../../shared/sealed-id/open.ts';
import { DAY_SECONDS, isoTime, now } from '../../base/clock.ts';
import { OperatorError } from '../../base/errors.ts';
import type { Tables } from '../../storage/sql/schema.ts';
import { scrub } from '../../storage/sql/scrub.ts';
import type { DataFolder } from '../keys/data-folder.ts';
import { Generations } from '../keys/generations.ts';
import { type AuditNote, writeAudit } from './audit.ts';

const MAX_CANDIDATES = 5;

type Row = Tables['call_records'];

/** A retention that was shortened applies to older records too. One that was lengthened does not. */
const keptFrom = ({ config: { records } }: DataFolder, date: number) =>
  records.enabled ? date - records.retention_days * DAY_SECONDS : 0;

/** A record past its time is never shown, even if no server has run to erase it. */
const kept = (domain: DataFolder) =>
  domain.db
    .selectFrom('call_records')
    .selectAll()
    .where('expires', '>', now())
    .where('started', '>', keptFrom(domain, now()))
    .orderBy('started', 'desc');

const recordOf = ({ id, started, seconds, status, mode, provenance, caller, callee }: Row) => ({
  id,
  started: isoTime(started),
  seconds,
  status,
  mode,
  provenance,
  caller,
  callee,
});

/** The newest first. `before` is in Unix seconds. */
export async function listRecords(domain: DataFolder, limit: number, before = Number.MAX_SAFE_INTEGER) {
  return (await kept(domain).where('started', '<', before).limit(limit).execute()).map(recordOf);
}

/**
 * Names this domain's users in the record with that id, or in the only one with that pseudonym. The audit
 * entry is stored before anything is opened.
 */
export async function reveal(domain: DataFolder, wanted: string, note: AuditNote) {
  const pseudonym = /~[\w-]+/.exec(wanted)?.[0];
  // LIKE would take the underscores of base64url for wildcards.
  const begins = `${pseudonym}@`;
  const rows = await kept(domain)
    .where(({ eb, or, fn, lit }) =>
      pseudonym
        ? or(
            (['caller', 'callee'] as const).map((party) =>
              eb(fn('substr', [party, lit(1), lit(begins.length)]), '=', begins),
            ),
          )
        : eb('id', '=', wanted.trim().toLowerCase()),
    )
    .clearOrderBy()
    .orderBy('started')
    .limit(MAX_CANDIDATES)
    .execute();
  // Whoever has seen a pseudonym can copy it into a call of their own, to have the wrong person named.
  if (rows.length > 1) {
    const ids = rows.map(({ id }) => id).join(', ');
    throw new OperatorError(
      `Several call records have that pseudonym. Give one's id; the earliest are ${ids}.`,
    );
  }
  const [row] = rows;
  if (!row) {
    const remedy = domain.config.records.enabled ? '"sotto records list" shows them' : 'Call records are off';
    throw new OperatorError(`No call record has that id or pseudonym. ${remedy}.`);
  }

  const generations = new Generations(domain);
  const generation = (await generations.all()).find(({ number }) => number === row.generation);
  if (!generation) throw new OperatorError("That record's key has been erased, so nobody can open it.");
  const name = domain.config.domain;
  const opener = await createWebCryptoOpener(name, (await generations.keysOf(generation)).sealing);
  const audit = await writeAudit(domain.db, 'reveal', note, row.id);

  async function open(sealed: string | null, started: number): Promise<string | null> {
    if (sealed === null) return null;
    const envelope = decodeEnvelope(sealed);
    const plaintext = envelope && (await opener.open(envelope));
    const claim = plaintext && decodeClaim(plaintext, started - 1);
    if (!claim) throw new OperatorError('That record is damaged. Open it in a backup.');
    return formatAddress({ user: claim.user, domain: name });
  }
  return {
    record: recordOf(row),
    caller: await open(row.sealed_caller, row.started),
    callee: await open(row.sealed_callee, row.started),
    audit,
  };
}

/** For when a clock that was ahead has been put right. What it dated would be kept for too long. */
export async function redateRecords({ db }: DataFolder): Promise<void> {
  const date = now();
  await db
    .updateTable('call_records')
    .set((row) => ({ expires: row(row('expires', '-', row.ref('started')), '+', date) }))
    .where('started', '>', date)
    .execute();
}

export async function eraseExpiredRecords(domain: DataFolder, date = now()): Promise<void> {
  const { numDeletedRows } = await domain.db
    .deleteFrom('call_records')
    .where((where) => where('expires', '<=', date).or('started', '<=', keptFrom(domain, date)))
    .executeTakeFirstOrThrow();
  if (numDeletedRows) await scrub(domain.db);
}

/** Also erases the keys that were kept for them. Gives how many records there were. */
export async function eraseAllRecords(domain: DataFolder, note: AuditNote): Promise<number> {
  const { numDeletedRows } = await domain.db.transaction().execute(async (db) => {
    await writeAudit(db, 'erase', note, null);
    return db.deleteFrom('call_records').executeTakeFirstOrThrow();
  });
  await scrub(domain.db);
  await new Generations(domain).eraseRetired();
  return Number(numDeletedRows);
}
