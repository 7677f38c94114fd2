/** What passes between the page and the frame worker. Keys only ever go in. */
import type { FrameStatus, PlayoutPolicy, Role } from '../../../shared/boat/index.ts';
import type { Bytes } from '../../../shared/bytes.ts';

export type Direction = 'seal' | 'open';

export type Command =
  { type: 'start'; k0: Bytes; role: Role; policy: PlayoutPolicy } | { type: 'hear'; silent: boolean };

export interface Report {
  status: FrameStatus;
  bitrate: number;
}
