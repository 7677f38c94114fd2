/** What the scenarios take, and how they judge a figure. Results are plain data, fit for JSON. */
import type { DeviceCredentials } from '../shared/api/home.ts';
import type { Estimate } from './statistics.ts';

/** An operator's own server. Its CPU cannot be seen from here, so every CPU figure is then null. */
export interface Target {
  /** `--target`: where people open the client, such as https://example.org:8443. */
  url: string;
  /** `--credentials`: a file with the output of `sotto device add NAME --json`. That account calls itself. */
  credentials: DeviceCredentials;
  /** `--ca`: its private CA, in PEM. */
  ca?: string | undefined;
}

export interface ScenarioOptions {
  quick: boolean;
  /** Told one short line whenever a step begins. */
  progress(line: string): void;
  target?: Target | undefined;
  /** Makes the scenario stop its servers, erase its files and reject. */
  signal?: AbortSignal | undefined;
}

/** A figure that Sotto aims for, beside what was measured. */
export interface Goal {
  name: string;
  /** In words, such as "at most 1.10". */
  goal: string;
  measured: Estimate;
  /** Empty for a ratio. */
  unit: '' | '%' | 'MB' | 'kB' | 'B' | 'ms';
  met: boolean;
  /** What a paper or another program gives. */
  comparison?: string;
}

/** Judged by the estimate itself. Its interval shows how sure that is. */
export function judge(
  name: string,
  measured: Estimate,
  bound: 'at most' | 'under',
  limit: number,
  unit: Goal['unit'],
  comparison?: string,
): Goal {
  const amount = unit === '' ? limit.toFixed(2) : `${limit}${unit === '%' ? '' : ' '}${unit}`;
  const met = bound === 'under' ? measured.value < limit : measured.value <= limit;
  return { name, goal: `${bound} ${amount}`, measured, unit, met, comparison };
}

/** For a ratio. */
export const atMost = (limit: number, name: string, measured: Estimate, comparison?: string): Goal =>
  judge(name, measured, 'at most', limit, '', comparison);

/** This machine lacks what a whole scenario needs. The message is one line that names it and the remedy. */
export class Unavailable extends Error {
  readonly code = 'unavailable';
}
