/** What a section of the report is made of. Page, CSV and comparison all read the same tables. */
import type { Estimate, Summary } from '../statistics.ts';

export type Cell = string | number | Estimate | null;

export interface Column {
  title: string;
  /** Labels name a row. Figures are compared with an earlier report's, and facts are not. */
  role: 'label' | 'figure' | 'fact';
}

export interface Table {
  /** The name of its CSV file. */
  id: string;
  columns: Column[];
  rows: Cell[][];
}

type Reader<Row> = Column & { read(row: Row): Cell | undefined };

const column =
  (role: Column['role']) =>
  <Row>(title: string, read: Reader<Row>['read']): Reader<Row> => ({ title, role, read });

export const label = column('label');
export const figure = column('figure');
export const fact = column('fact');

export const table = <Row>(id: string, rows: readonly Row[], columns: Reader<NoInfer<Row>>[]): Table => ({
  id,
  columns: columns.map(({ title, role }) => ({ title, role })),
  rows: rows.map((row) => columns.map(({ read }) => read(row) ?? null)),
});

export const meanOf = ({ mean, low, high }: Summary): Estimate => ({ value: mean, low, high });

/** The columns of a distribution of milliseconds. */
export const distribution = <Row>(of: (row: Row) => Summary): Reader<Row>[] => [
  fact('Samples', (row) => of(row).count),
  figure('Mean (ms)', (row) => meanOf(of(row))),
  fact('Deviation', (row) => of(row).deviation),
  fact('Median', (row) => of(row).p50),
  fact('90%', (row) => of(row).p90),
  fact('99%', (row) => of(row).p99),
  fact('Max', (row) => of(row).max),
];

/** A number has no interval. Nor has a single sample, whose bounds are not numbers. */
export function estimateOf(cell: Cell | undefined): Estimate | undefined {
  const read = typeof cell === 'number' ? { value: cell, low: Number.NaN, high: Number.NaN } : cell;
  return typeof read === 'object' && read && Number.isFinite(read.value) ? read : undefined;
}

export const hasInterval = ({ low, high }: Estimate): boolean => Number.isFinite(low) && high > low;

export interface Series {
  name: string;
  /** One for each label of the chart. */
  values: (Cell | undefined)[];
  /** Somebody else's figures, drawn in grey. */
  foreign?: boolean;
}

export type Chart = { axis: string; series: Series[] } & (
  | { kind: 'bars'; labels: string[]; rule?: number }
  | { kind: 'lines'; labels: number[]; across: string }
);

export interface Exhibit {
  title: string;
  text: string;
  chart?: Chart;
  table: Table;
}

export interface Section {
  title: string;
  exhibits: Exhibit[];
  notes: string[];
}
