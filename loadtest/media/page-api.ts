/** What the benchmark's page offers to the process that drives it. */
import type { FrameStatus, PlayoutPolicy } from '../../shared/boat/index.ts';

/**
 * `low-data` is `boat` with one end asking for less data. Only this page can call without the frame layer: `bare`,
 * which has Opus as a browser sets it by itself, or with a worker that does nothing, `idle`.
 */
export type Variant = PlayoutPolicy | 'low-data' | 'bare' | 'idle';

export interface CallPlan {
  variant: Variant;
  /** Where on 127.0.0.1 each of the two ends sends its packets. */
  ports: [number, number];
}

/** What one end has received since `mark`. */
export interface Reception {
  /** Samples of the sound being played: the RTP timestamp that it was sent under, and when it left the jitter buffer (Unix ms). */
  played: [rtpTimestamp: number, at: number][];
  samples: number;
  /** By the jitter buffer, or by the decoder at the frame layer's request. */
  concealedSamples: number;
  packets: number;
  dropped: number;
  state: FrameStatus['state'] | undefined;
}

export interface Fixture {
  /** Resolves when audio flows both ways in every call. */
  connect(plans: CallPlan[]): Promise<void>;
  mark(watchPlayout: boolean): Promise<void>;
  /** Gives both ends of each call, and ends the calls. */
  finish(): Promise<Reception[][]>;
}
