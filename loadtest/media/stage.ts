/** What the benchmark's page offers to the process that drives it. */
import type { FrameStatus, PlayoutPolicy } from '../../shared/boat/index.ts';

/** `bare` is a call without the frame layer, which only this page can make. */
export type Variant = PlayoutPolicy | 'bare';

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

export interface Stage {
  /** Resolves when audio flows both ways in every call. */
  connect(plans: CallPlan[]): Promise<void>;
  mark(watchPlayout: boolean): Promise<void>;
  /** Gives both ends of each call, and ends the calls. */
  finish(): Promise<Reception[][]>;
}
