import type { Domain } from '../../home/domain.ts';

export interface Finding {
  /** A `warning` is what only some people or some domains will miss. */
  state: 'ok' | 'warning' | 'fault' | 'skipped';
  /** Stable, for scripts. */
  code: string;
  text: string;
  remedy?: string;
}

/** What every check is given. */
export interface Subject {
  domain: Domain;
  /** The addresses of a name; none if it does not resolve. */
  resolve(name: string): Promise<string[]>;
  /** The CAs that clients are taken to trust. */
  roots: string[];
  /** How long one answer may take. */
  patienceMs: number;
}

export const ok = (text: string): Finding => ({ state: 'ok', code: 'ok', text });

const finding =
  (state: Finding['state']) =>
  (code: string, text: string, remedy: string): Finding => ({ state, code, text, remedy });

export const warning = finding('warning');
export const fault = finding('fault');
export const skipped = finding('skipped');

export const asWarning = (found: Finding): Finding =>
  found.state === 'fault' ? { ...found, state: 'warning' } : found;
