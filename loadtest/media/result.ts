import type { Goal } from '../scenario.ts';
import type { Estimate } from '../statistics.ts';
import type { Impairments } from './impaired-path.ts';
import type { Variant } from './page-api.ts';

export type PathName = 'jitter' | 'stalls';

/** Each figure is a mean over traces: one for each seed and direction. */
export interface PlayoutRow {
  path: PathName;
  variant: Variant;
  /** From a frame entering the network to its leaving the jitter buffer. */
  medianDelayMs: Estimate;
  p90DelayMs: Estimate;
  /** The share of played samples that the decoder had to make up. */
  concealedPercent: Estimate;
  /** The share of arrived frames that the frame layer dropped. */
  droppedPercent: Estimate;
}

export interface MediaResult {
  quick: boolean;
  chromium: string;
  paths: { name: PathName; impairments: Impairments; traces: number; seconds: number }[];
  playout: PlayoutRow[];
  /**
   * Of one core, for one direction: its sending and its receiving end together. `layer` is `protected` less
   * `bare`, and `handOver` is what a worker that does nothing adds to `bare`.
   */
  cpuPercent: { bare: Estimate; protected: Estimate; layer: Estimate; handOver: Estimate };
  /** UDP payloads at the best rate, as the proxy saw them, and what the frame layer adds before padding. */
  bytes: { barePacket: number; protectedPacket: number; padding: number; overhead: number };
  goals: Goal[];
}
