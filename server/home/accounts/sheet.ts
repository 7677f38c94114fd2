/** Finds the `user` column, and the others, in a CSV file as a spreadsheet saved it. */

import { isUtf8 } from 'node:buffer';
import { CsvError, parse } from 'csv-parse/sync';
import type { Imported, ImportFault } from '../../../shared/api/admin.ts';
import { FILE_LIMITS } from '../../../shared/base/limits.ts';

const SEPARATORS = [',', ';', '\t', '|'];
/** Excel takes this first line for an instruction, and gives it no row. */
const SEPARATOR_HINT = /^sep=.?$/i;
const BYTE_ORDER_MARK = /^(?:efbbbf|fffe)/;

const TOTAL = /^(?:totals?|subtotal|sum)$/i;

export interface Cell {
  /** As the spreadsheet numbers it: empty rows count, and a line break inside a cell does not. */
  row: number;
  text: string;
  /** The rest of its row, under `Layout.headings`. */
  others: string[];
}

export interface Layout {
  /** Of the other columns. One that has neither a heading nor a value is left out. */
  headings: string[];
  separator: string;
  encoding: Imported['encoding'];
}

export interface Column {
  cells: Cell[];
  faults: { code: ImportFault['code']; row?: number }[];
  /** Absent if the file is refused as a whole. */
  layout?: Layout;
}

const isHeading = (cell: string) => cell.toLowerCase() === 'user';
const widthOf = (cells: string[] = []) => cells.findLastIndex((cell) => cell !== '') + 1;

/** A file does not say which code page it is in, so none is guessed. Latin-1 carries the bytes of any of them unchanged. */
const encodingOf = (file: Buffer): Layout['encoding'] =>
  isUtf8(file) || BYTE_ORDER_MARK.test(file.toString('hex', 0, 3)) ? 'utf8' : 'latin1';

/** The first `count` rows, or those up to a quote that is out of place. */
function readWith(file: Buffer, delimiter: string, count: number) {
  const rows: string[][] = [];
  let broken = false;
  try {
    parse(file, {
      delimiter,
      to: count,
      bom: true,
      encoding: encodingOf(file),
      trim: true,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      on_record(cells) {
        rows.push(cells.map((cell) => cell.trim()));
        return cells;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    broken = true;
  }
  if (SEPARATOR_HINT.test(rows[0]?.[0] ?? '')) rows.shift();
  return { rows, broken, header: rows.findIndex((cells) => cells.some(isHeading)) };
}

/** The header is the first row with a cell that says `user`, and the separator is the one that gives such a row. */
export function userColumn(file: Buffer): Column {
  const tries = SEPARATORS.map((separator) => ({
    separator,
    ...readWith(file, separator, FILE_LIMITS.importHeaderRow),
  }));
  const [best] = tries.filter(({ header }) => header >= 0).sort((a, b) => a.header - b.header);
  if (!best) {
    // A workbook that was not saved as CSV has stray quotes too, among its zero bytes.
    const quoted = tries.every(({ broken }) => broken) && !file.includes(0);
    const row = Math.max(...tries.map(({ rows }) => rows.length)) + 1;
    return { cells: [], faults: [quoted ? { code: 'bad_quote', row } : { code: 'no_header' }] };
  }

  // One more for the hint, and one to see that there are too many.
  const { rows, broken, header } = readWith(file, best.separator, FILE_LIMITS.importRows + 2);
  if (rows.length > FILE_LIMITS.importRows) return { cells: [], faults: [{ code: 'too_many' }] };
  const headings = rows[header] as string[];
  const at = headings.findIndex(isHeading);
  if (headings.findLastIndex(isHeading) !== at)
    return { cells: [], faults: [{ code: 'two_columns', row: header + 1 }] };

  const filled = new Set<number>();
  for (const cells of rows.slice(header))
    for (const [index, cell] of cells.entries())
      if (cell !== '' && index < headings.length) filled.add(index);
  if (filled.size > FILE_LIMITS.importColumns) return { cells: [], faults: [{ code: 'too_wide' }] };
  const kept = [...filled].filter((index) => index !== at).sort((a, b) => a - b);
  const othersOf = (cells: string[]) => kept.map((index) => cells[index] ?? '');

  const layout = { headings: othersOf(headings), separator: best.separator, encoding: encodingOf(file) };
  const column: Column = { cells: [], faults: [], layout };
  for (const [index, cells] of rows.entries()) {
    if (index <= header || widthOf(cells) === 0) continue;
    const [row, text = ''] = [index + 1, cells[at]];
    // A separator inside a cell that is not quoted would shift another cell into the column.
    if (widthOf(cells) > headings.length) column.faults.push({ code: 'extra_cells', row });
    else if (isHeading(text)) column.faults.push({ code: 'header_again', row });
    else if (text === '') column.faults.push({ code: 'empty_name', row });
    else column.cells.push({ row, text, others: othersOf(cells) });
  }
  // It would pass for a user ID.
  const last = column.cells.at(-1);
  if (last && headings.length > 1 && TOTAL.test(last.text))
    column.faults.push({ code: 'total', row: last.row });
  if (broken) column.faults.push({ code: 'bad_quote', row: rows.length + 1 });
  return column;
}
