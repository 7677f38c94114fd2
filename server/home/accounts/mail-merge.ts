/** Writes invitations as a CSV file, beside the other columns of the file that they were made from. */

import { stringify } from 'csv-stringify/sync';
import type { Invitation } from '../../../shared/api/admin.ts';
import type { Layout } from './sheet.ts';

/** A mail merge needs a name for each column, and does not tell capitals apart. The first of a name keeps it. */
function distinct(headings: string[]): string[] {
  const used = new Set<string>();
  return headings.map((heading) => {
    const base = heading || 'column';
    let name = base;
    for (let number = 2; used.has(name.toLowerCase()); number++) name = `${base}_${number}`;
    used.add(name.toLowerCase());
    return name;
  });
}

/** `others` has a row for each invitation. A cell that would be a formula gets an apostrophe. */
export function mailMergeCsv(invitations: Invitation[], others: string[][], layout: Layout): string {
  const rows = invitations.map(({ address, inviteUrl }, index) => [
    address,
    inviteUrl,
    ...(others[index] ?? []),
  ]);
  return stringify([distinct(['user', 'invitation', ...layout.headings]), ...rows], {
    bom: layout.encoding === 'utf8',
    // A spreadsheet that saves semicolons does not split at commas.
    delimiter: layout.separator === ';' ? ';' : ',',
    escape_formulas: true,
    // Some spreadsheets split at any of these, and what follows could be a formula.
    quoted_match: /[,;\t\r\n]/,
    record_delimiter: 'windows',
  });
}
