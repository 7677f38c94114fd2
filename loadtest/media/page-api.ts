/** What the benchmark's page offers to the process that drives it. */
import type { FrameStatus, PlayoutPolicy } from '../../shared/boat/index.ts';

/** Only this page can call without the frame layer: `bare`, or with a worker that does nothing, `idle`. */
export type Variant = PlayoutPolicy | 'bare' | 'idle';

export interface CallPlan {
  variant: Variant;
  /** Where on 127.0.0.1 each of the two ends sends its packets. */
  ports: [number, number];
}

/** What one end has received since `mark`. */
export interface Reception {
  /** Samples of the frame being played: its RTP timestamp, and when it left the jitter buffer (Unix ms). */
  played: [rtpTimestamp: number, at: number][];
  samples: number;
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
