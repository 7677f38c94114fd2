/** Accounts from a spreadsheet, all or none. */

import type { Imported, ImportFault, Invitation } from '../../../shared/api/admin.ts';
import { formatAddress, readAddress } from '../../../shared/base/address.ts';
import { ACCOUNT_LIMITS, FILE_LIMITS } from '../../../shared/base/limits.ts';
import { OperatorError } from '../../base/errors.ts';
import type { DataFolder } from '../keys/data-folder.ts';
import type { Accounts } from './accounts.ts';
import { ROWS_PER_INSERT } from './devices.ts';
import { mailMergeCsv } from './mail-merge.ts';
import { type Column, userColumn } from './sheet.ts';

/** Of each fault, in a message of one line. */
const ROWS_NAMED = 10;
/** What a spreadsheet makes of a long number, such as 4.47701E+11. It would pass for a user ID. */
const ROUNDED = /^\d(?:[.,]\d+)?e[+-]\d+$/i;

const CAUSES: Record<ImportFault['code'], string> = {
  too_large: `The file is larger than ${FILE_LIMITS.importBytes / 2 ** 20} MiB. Split it.`,
  too_many: `The file has more than ${FILE_LIMITS.importRows} rows. Delete the empty ones, or split it.`,
  too_wide: `The file has more than ${FILE_LIMITS.importColumns} columns. Delete those that you do not need.`,
  no_header: 'No column is headed "user". Add that heading, and save the file as CSV UTF-8.',
  no_users: 'There is no name under the heading "user". Add some.',
  two_columns: 'two columns are headed "user". Rename one.',
  bad_quote: 'a quote is not closed, or stands inside a cell. Save the file as CSV from a spreadsheet.',
  header_again: 'the heading "user" comes again. Delete that row, or the title that looks like a heading.',
  extra_cells:
    'there are more cells than headings. Give each column a heading, and quote a cell that holds the separator.',
  empty_name: 'the "user" cell is empty. Fill it, or delete the row.',
  bad_name: `that is not a user name. Use 1 to ${ACCOUNT_LIMITS.userLength} of a-z, 0-9 and . _ + -`,
  other_domain: 'the address is at another domain. Give the name alone.',
  rounded: 'the spreadsheet has rounded a number. Format the column as text, and enter it again.',
  total: 'the last row looks like a total. Delete it, or move it up if it is a user.',
  repeated: 'a name comes more than once. Keep one row of each.',
  user_exists: 'the user exists. Delete the row.',
};

/** It names rows, and never what is in them. */
export class ImportError extends OperatorError {
  readonly faults: ImportFault[];

  constructor(found: Column['faults']) {
    const byCode = new Map<ImportFault['code'], Set<number>>();
    for (const { code, row } of found.toSorted((a, b) => (a.row ?? 0) - (b.row ?? 0))) {
      const rows = byCode.get(code) ?? new Set();
      byCode.set(code, row ? rows.add(row) : rows);
    }
    const faults = [...byCode].map(([code, rows]) => ({ code, rows: [...rows] }));
    super(['Nobody was imported.', ...faults.map(describe)].join(' '));
    this.faults = faults;
  }
}

function describe({ code, rows }: ImportFault): string {
  if (rows.length === 0) return CAUSES[code];
  const named = rows.slice(0, ROWS_NAMED).map((row) => `row ${row}`);
  const more = rows.length > ROWS_NAMED ? ` and ${rows.length - ROWS_NAMED} more` : '';
  return `In ${named.join(', ')}${more}, ${CAUSES[code]}`;
}

/** `taken` holds the addresses that exist. Throws every fault of the file at once. */
export function readUsers(file: Buffer, domain: string, taken: Set<string>) {
  if (file.length > FILE_LIMITS.importBytes) throw new ImportError([{ code: 'too_large' }]);
  const { cells, faults, layout } = userColumn(file);
  const rowOf = new Map<string, number>();
  for (const { row, text } of cells) {
    // An apostrophe, or ="…", is how a cell is kept from becoming a number or a formula.
    const address = readAddress(text.replace(/^'|^="(.*)"$/, '$1'), domain);
    const first = address && rowOf.get(address.user);
    if (ROUNDED.test(text)) faults.push({ code: 'rounded', row });
    else if (!address) faults.push({ code: 'bad_name', row });
    else if (address.domain !== domain) faults.push({ code: 'other_domain', row });
    else if (taken.has(formatAddress(address))) faults.push({ code: 'user_exists', row });
    else if (first) faults.push({ code: 'repeated', row: first }, { code: 'repeated', row });
    else rowOf.set(address.user, row);
  }
  if (faults.length > 0 || !layout) throw new ImportError(faults);
  if (rowOf.size === 0) throw new ImportError([{ code: 'no_users' }]);
  return { users: [...rowOf.keys()], others: cells.map(({ others }) => others), layout };
}

export async function importUsers(
  { accounts, config }: DataFolder & { accounts: Accounts },
  file: Buffer,
): Promise<Imported> {
  const taken = new Set((await accounts.list()).map(({ address }) => address));
  const { users, others, layout } = readUsers(file, config.domain, taken);
  const invitations = await accounts.addAll(users);
  return { invitations, csv: mailMergeCsv(invitations, others, layout), encoding: layout.encoding };
}

/** Erases the new accounts whose invitations could not be handed over. One that has been accepted meanwhile stays. */
export function withdrawUsers({ db }: DataFolder, invitations: Invitation[]): Promise<void> {
  const users = invitations.map(({ address }) => address.slice(0, address.indexOf('@')));
  return db.transaction().execute(async (db) => {
    for (let first = 0; first < users.length; first += ROWS_PER_INSERT) {
      const batch = users.slice(first, first + ROWS_PER_INSERT);
      await db.deleteFrom('accounts').where('user', 'in', batch).where('sign_in_hash', 'is', null).execute();
    }
  });
}
