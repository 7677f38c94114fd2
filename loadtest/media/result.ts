import type { Goal } from '../scenario.ts';
import type { Estimate } from '../statistics.ts';
import type { Impairments } from './impaired-path.ts';
import type { Variant } from './page-api.ts';

export type PathName = 'jitter' | 'stalls' | 'loss';

/** Each figure is a mean over traces: one for each seed and direction. */
export interface PlayoutRow {
  path: PathName;
  variant: Variant;
  traces: number;
  /** From a frame entering the network to its leaving the jitter buffer. */
  medianDelayMs: Estimate;
  p90DelayMs: Estimate;
  /** The share of played samples that the decoder had to make up. */
  concealedPercent: Estimate;
  /** The share of arrived frames that the frame layer dropped. */
  droppedPercent: Estimate;
}

/** Each figure is a mean over rounds. */
export interface CallRow {
  variant: Variant;
  /** Made by the build that `--baseline` names. */
  isBaseline: boolean;
  /** Of one core, for one direction: its sending and its receiving end together. */
  cpuPercent: Estimate;
  /** That, less the same build's `bare`. */
  addedCpuPercent: Estimate;
  /** Both ways, with the headers of IPv4, UDP and TURN. */
  megabytesPerMinute: Estimate;
  /** The longest audio packet's UDP payload. */
  packetBytes: number;
}

export interface MediaResult {
  quick: boolean;
  chromium: string;
  paths: { name: PathName; impairments: Impairments; seconds: number }[];
  playout: PlayoutRow[];
  calls: CallRow[];
  goals: Goal[];
}
