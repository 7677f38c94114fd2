/** A table as HTML. */
import { VERDICTS } from '../scenario.ts';
import { type Change, changesIn, nameOf } from './compare.ts';
import { type Cell, estimateOf, type Table } from './table.ts';
import { html, type Markup, marginText, number, valueText } from './text.ts';

/** Longer text may wrap. */
const SHORT_TEXT = 24;

function contentOf(cell: Cell): Markup | string {
  if (VERDICTS.some((verdict) => verdict === cell))
    return html`<span class="${String(cell)}">${String(cell)}</span>`;
  if (typeof cell === 'string') return cell;
  const estimate = estimateOf(cell);
  if (!estimate) return '';
  return typeof cell === 'number'
    ? number(cell)
    : html`${valueText(estimate)} <small>${marginText(estimate)}</small>`;
}

const wasOf = ({ before, clear }: Change) =>
  html`<small class="was ${clear && 'clear'}">was ${valueText(before)}</small>`;

export function gridOf(table: Table, name: string, earlier: Table[] = []): Markup {
  const changes = changesIn(table, earlier);
  const columns = table.columns
    .map((column, index) => {
      const cells = table.rows.map((row) => row[index]);
      const isText = column.role === 'label' || cells.some((cell) => typeof cell === 'string');
      return { ...column, index, isText, isEmpty: cells.every((cell) => cell === null) };
    })
    .filter(({ isEmpty }) => !isEmpty);
  const rowOf = (cells: Cell[]) =>
    columns.map(({ title, index, isText }) => {
      const cell = cells[index] ?? null;
      const change = changes.find(({ row, column }) => column === title && row === nameOf(table, cells));
      const isLong = typeof cell === 'string' && cell.length > SHORT_TEXT;
      return html`<td class="${isText && 'text'}${isLong && ' long'}">${contentOf(cell)}${change && wasOf(change)}</td>`;
    });
  return html`<div class="scroll" role="region" aria-label="${name}" tabindex="0"><table>
<thead><tr>${columns.map(({ title, isText }) => html`<th class="${isText && 'text'}">${title}</th>`)}</tr></thead>
<tbody>${table.rows.map((cells) => html`<tr>${rowOf(cells)}</tr>\n`)}</tbody></table></div>`;
}
