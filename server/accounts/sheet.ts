/** Finds the `user` column in a CSV file as a spreadsheet saved it. */
import { CsvError, parse } from 'csv-parse/sync';
import type { ImportFault } from '../../shared/admin-api.ts';

const SEPARATORS = [',', ';', '\t', '|'];
/** Excel takes this first line for an instruction, and gives it no row. */
const SEPARATOR_HINT = /^sep=.?$/i;

export interface Cell {
  /** As the spreadsheet numbers it: empty rows count, and a line break inside a cell does not. */
  row: number;
  text: string;
}

export interface Column {
  cells: Cell[];
  faults: { code: ImportFault['code']; row?: number }[];
}

const isHeading = (cell: string) => cell.toLowerCase() === 'user';
const widthOf = (cells: string[] = []) => cells.findLastIndex((cell) => cell !== '') + 1;

/** The rows up to the end, or up to a quote that is out of place. */
function readWith(file: Buffer, delimiter: string) {
  const rows: string[][] = [];
  let broken = false;
  try {
    parse(file, {
      delimiter,
      bom: true,
      trim: true,
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      on_record: (cells) => void rows.push(cells.map((cell) => cell.trim())),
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
  const readings = SEPARATORS.map((separator) => readWith(file, separator));
  // With one column every separator gives it. The one that splits a row then shows that the row has too many cells.
  const widest = ({ rows }: { rows: string[][] }) =>
    rows.reduce((most, row) => Math.max(most, row.length), 0);
  const [reading] = readings
    .filter(({ header }) => header >= 0)
    .sort((a, b) => a.header - b.header || widest(b) - widest(a));
  if (!reading) {
    const furthest = Math.max(...readings.map(({ rows }) => rows.length));
    const quoted = readings.every(({ broken }) => broken) && !file.includes(0);
    return { cells: [], faults: [quoted ? { code: 'bad_quote', row: furthest + 1 } : { code: 'no_header' }] };
  }

  const { rows, broken, header } = reading;
  const headings = rows[header] as string[];
  const at = headings.findIndex(isHeading);
  if (headings.findLastIndex(isHeading) !== at)
    return { cells: [], faults: [{ code: 'two_columns', row: header + 1 }] };

  const column: Column = { cells: [], faults: [] };
  for (const [index, cells] of rows.entries()) {
    if (index <= header || widthOf(cells) === 0) continue;
    const [row, text = ''] = [index + 1, cells[at]];
    // A separator inside a cell that is not quoted would shift another cell into the column.
    if (widthOf(cells) > headings.length) column.faults.push({ code: 'extra_cells', row });
    else if (isHeading(text)) column.faults.push({ code: 'header_again', row });
    else if (text === '') column.faults.push({ code: 'empty_name', row });
    else column.cells.push({ row, text });
  }
  if (broken) column.faults.push({ code: 'bad_quote', row: rows.length + 1 });
  return column;
}
