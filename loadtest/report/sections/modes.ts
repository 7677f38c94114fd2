import { DEFAULT_MODE, type Mode } from '../../../shared/sealed-id/modes.ts';

/** From the least hidden to the most, as in the paper. */
export const MODE_ORDER: Mode[] = [
  'plain',
  'privasip1-aes',
  'privasip1-ecies',
  'privasip1-rsa',
  'privasip2-ecies',
  'privasip2-rsa',
];

export const byMode = <Row extends { mode: Mode }>(rows: Row[]): Row[] =>
  rows.toSorted((a, b) => MODE_ORDER.indexOf(a.mode) - MODE_ORDER.indexOf(b.mode));

export function describeMode(mode: Mode): string {
  if (mode === 'plain') return 'plain: hides nobody';
  const hidden = mode.startsWith('privasip2') ? 'both parties' : 'the caller';
  return `${mode}: hides ${hidden}${mode === DEFAULT_MODE ? ' (default)' : ''}`;
}
