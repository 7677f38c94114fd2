import { stringify } from 'csv-stringify/sync';
import { type Cell, estimateOf, hasInterval, type Table } from './table.ts';

const isEstimate = (cell: Cell | undefined) => typeof cell === 'object' && cell !== null;

/** An estimate takes three columns. Text that a spreadsheet would run as a formula gets an apostrophe. */
export function csvOf({ columns, rows }: Table): string {
  const wide = columns.map((_, index) => rows.some((row) => isEstimate(row[index])));
  const head = columns.flatMap(({ title }, index) =>
    wide[index] ? [title, `${title}, low`, `${title}, high`] : title,
  );
  const fieldsOf = (cell: Cell, index: number) => {
    if (typeof cell === 'string') return cell.replace(/^(?=\s*[-+=@＝＋－＠]|[\t\r])/, "'");
    const estimate = estimateOf(cell);
    if (!wide[index]) return estimate?.value;
    return estimate && hasInterval(estimate)
      ? [estimate.value, estimate.low, estimate.high]
      : [estimate?.value, '', ''];
  };
  const cast = { number: (value: number) => String(Number(value.toPrecision(7))) };
  // Without the byte-order mark, Excel misreads "µs".
  return stringify([head, ...rows.map((row) => row.flatMap(fieldsOf))], { bom: true, cast });
}
