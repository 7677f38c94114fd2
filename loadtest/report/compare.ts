/** Holds each figure of a report against the same figure of an earlier one. */
import type { Estimate } from '../statistics.ts';
import type { Report } from './report.ts';
import { tablesOf } from './sections/index.ts';
import { type Cell, estimateOf, fact, hasInterval, label, type Table, table } from './table.ts';

export interface Change {
  table: string;
  row: string;
  column: string;
  before: Estimate;
  now: Estimate;
  /** Both have intervals, and those do not overlap. */
  clear: boolean;
}

export const nameOf = ({ columns }: Table, row: Cell[]): string =>
  row.filter((_, index) => columns[index]?.role === 'label').join(', ');

export function changesIn(current: Table, earlier: Table[]): Change[] {
  const old = earlier.find(({ id }) => id === current.id);
  const oldRows = new Map(old?.rows.map((row) => [nameOf(old, row), row]));
  return current.rows.flatMap((cells) => {
    const row = nameOf(current, cells);
    return current.columns.flatMap(({ title, role }, index) => {
      const [now, before] = [estimateOf(cells[index]), estimateOf(oldRows.get(row)?.[index])];
      if (role !== 'figure' || !now || !before) return [];
      const clear = [now, before].every(hasInterval) && (now.low > before.high || now.high < before.low);
      return { table: current.id, row, column: title, before, now, clear };
    });
  });
}

export function changesOf(report: Report, earlier: Report): Change[] {
  const old = tablesOf(earlier);
  return tablesOf(report).flatMap((current) => changesIn(current, old));
}

export const changesTable = (changes: Change[]): Table =>
  table('comparison', changes, [
    label('Table', (change) => change.table),
    label('Row', (change) => change.row),
    label('Figure', (change) => change.column),
    fact('Before', (change) => change.before),
    fact('Now', (change) => change.now),
    fact('Change (%)', ({ before, now }) => (100 * (now.value - before.value)) / Math.abs(before.value)),
  ]);

/** Why the two runs may differ though the product does not. */
export function caveatsOf(report: Report, earlier: Report): string[] {
  const differ = (read: (of: Report) => unknown) => read(report) !== read(earlier);
  return [
    differ(({ machine }) => `${machine.cores} ${machine.processor}`) &&
      'The machines differ, so compare only ratios.',
    differ(({ quick }) => quick) && 'One run was quick and the other full.',
    differ(({ target }) => target) && "One run had its own servers and the other an operator's.",
  ].filter((line) => line !== false);
}
