import type { KeyChanged } from '../../base/failure.ts';
import type { Calls } from '../../phone/call/calls.ts';

/** What the screen needs of a phone. One that only places calls, such as a guest's, has just `calls`. */
export interface CallPhone {
  calls: Calls;
  answer?(): void;
  acceptKey?(change: KeyChanged): Promise<void>;
  acceptTransfer?(): void;
  /** Whether the call that a transfer places would show this side's name. */
  transferShowsName?(): boolean;
}
