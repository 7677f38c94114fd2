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
  /** `--baseline`: the `dist` folder of another version's built checkout, which takes turns with this one. */
  baseline?: string | undefined;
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
  /** Null if the interval reaches both sides of the target, or if one sample gave none. */
  met: boolean | null;
  /** What a paper or another program gives. */
  comparison?: string;
}

export const VERDICTS = ['met', 'missed', 'inconclusive'] as const;

export const verdictOf = ({ met }: Goal): (typeof VERDICTS)[number] =>
  met === null ? 'inconclusive' : met ? 'met' : 'missed';

/** A verdict needs the whole interval on one side of the limit. */
export function judge(
  name: string,
  measured: Estimate,
  bound: 'at most' | 'under',
  limit: number,
  unit: Goal['unit'],
  comparison?: string,
): Goal {
  const amount = unit === '' ? limit.toFixed(2) : `${limit}${unit === '%' ? '' : ' '}${unit}`;
  const within = (value: number) => (bound === 'under' ? value < limit : value <= limit);
  const isSure = Number.isFinite(measured.low) && within(measured.low) === within(measured.high);
  const met = isSure ? within(measured.value) : null;
  return { name, goal: `${bound} ${amount}`, measured, unit, met, comparison };
}

/** For a ratio. */
export const atMost = (limit: number, name: string, measured: Estimate, comparison?: string): Goal =>
  judge(name, measured, 'at most', limit, '', comparison);

/** This machine lacks what a whole scenario needs. The message is one line that names it and the remedy. */
export class Unavailable extends Error {
  readonly code = 'unavailable';
}
