import type { Estimate } from '../statistics.ts';

export const SLOW_LINE = { kbitPerSecond: 400, roundTripMs: 200 };

export const STAGES = { usable: '"Call" is usable', sound: 'The guest hears sound' };
export const WAYS = {
  direct: 'directly',
  logo: "with an owner's logo and text",
  entry: 'through an entry',
  baseline: 'in the baseline',
};
export type Stage = keyof typeof STAGES;
export type Way = keyof typeof WAYS;
export type Cost = Record<'kilobytes' | 'seconds', number>;

export interface FirstLoadRow {
  stage: Stage;
  way: Way;
  kilobytes: Estimate;
  /** Of any one visit. */
  mostKilobytes: number;
  seconds: Estimate;
  againstBaseline?: Record<keyof Cost, Estimate> | undefined;
}
