/** What passes between the page and the frame worker. Keys only ever go in. */

import type { Bytes } from '../../../shared/base/bytes.ts';
import type {
  FrameStatus,
  PictureTrack,
  PlayoutPolicy,
  RepairStatus,
  Role,
} from '../../../shared/boat/index.ts';

/** What one transform does. */
export interface Job {
  direction: 'seal' | 'open';
  track: 'audio' | PictureTrack;
}

export type Frame = RTCEncodedAudioFrame | RTCEncodedVideoFrame;

export interface Streams {
  readable: ReadableStream<Frame>;
  writable: WritableStream<Frame>;
}

export type Command =
  /** For a browser without `RTCRtpScriptTransform`, whose page hands the streams over itself. */
  | ({ type: 'streams'; options: Job } & Streams)
  | { type: 'pause'; paused: boolean }
  | {
      type: 'start';
      k0: Bytes;
      role: Role;
      policy: PlayoutPolicy;
      lowData: boolean;
      curvesUrl: string | undefined;
    }
  | { type: 'hear'; silent: boolean };

export interface Report {
  status: FrameStatus;
  repair: RepairStatus;
  /** Its place in `RATES`. */
  rate: number;
}
