/** What passes between the page and the frame worker. Keys only ever go in. */

import type { Bytes } from '../../../shared/base/bytes.ts';
import type { FrameStatus, PictureTrack, PlayoutPolicy, Role } from '../../../shared/boat/index.ts';

/** What one transform does. */
export interface Job {
  direction: 'seal' | 'open';
  track: 'audio' | PictureTrack;
}

export type Command =
  { type: 'start'; k0: Bytes; role: Role; policy: PlayoutPolicy } | { type: 'hear'; silent: boolean };

export interface Report {
  status: FrameStatus;
  bitrate: number;
}
