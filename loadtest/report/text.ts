/** Numbers as people read them, and markup in which text stays text. */
import type { Estimate } from '../statistics.ts';
import { hasInterval } from './table.ts';

/** Three significant digits, but never fewer than the whole number has. */
const decimalsOf = (value: number) =>
  Math.min(4, Math.max(0, 2 - Math.floor(Math.log10(Math.abs(value) || 100))));

const fixed = (value: number, decimals: number) =>
  value
    .toLocaleString('en', { minimumFractionDigits: decimals, maximumFractionDigits: decimals })
    .replace('-', '−');

/** Counts stay whole. */
export const number = (value: number): string =>
  fixed(value, Number.isInteger(value) ? 0 : decimalsOf(value));

export const valueText = ({ value }: Estimate): string => fixed(value, decimalsOf(value));

export const marginText = (estimate: Estimate): string =>
  hasInterval(estimate) ? `± ${fixed((estimate.high - estimate.low) / 2, decimalsOf(estimate.value))}` : '';

export const estimateText = (estimate: Estimate): string =>
  `${valueText(estimate)} ${marginText(estimate)}`.trim();

export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Content = Markup | string | number | false | null | undefined | Content[];

function textOf(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(textOf).join('');
  const text = content === false ? '' : String(content ?? '');
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes all that is put in, but other markup. */
export const html = (parts: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup(String.raw({ raw: parts }, ...contents.map(textOf)));
