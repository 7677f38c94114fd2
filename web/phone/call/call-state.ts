/** All that is known of a call. Views draw it, and only `call-machine.ts` changes it. */

import type { Mode } from '../../../shared/sealed-id/modes.ts';
import type { Failure } from '../../base/failure.ts';
import type { FrameStatus } from '../frames/protection.ts';
import type { Trust } from '../keys/contacts.ts';
import type { PathKind } from '../relay/path.ts';
import { type InCallState, NOTHING_IN_CALL } from './in-call-state.ts';

/** The link that a guest called by, and the name of its line if it has one. */
export interface PeerLink {
  alias: string;
  label: string;
  line?: string;
  /** What the home needs to bar this caller. Missing where it cannot tell them from other guests. */
  bar?: { line: string; token: string };
}

export interface Peer {
  /** Missing when the caller is hidden. */
  user?: string;
  domain: string;
  /** False when nobody vouches for the domain that a caller claims. */
  verified: boolean;
  trust?: Trust;
  /** If the peer is a guest. */
  link?: PeerLink;
  /** If this side is: all that it knows of whom it calls. */
  greeting?: string;
  /** For how many days their domain says that it keeps call records, if it is not this side's home. */
  recordDays?: number;
}

export interface CallRecords {
  domain: string;
  days: number;
}

/** What a call waits for the person to agree to. */
export type Question =
  | { about: 'direct'; reason: 'relay_none' | 'relay_silent' | 'new_path' }
  | { about: 'records'; at: 'home' | 'peer'; records: CallRecords };

export type Phase = 'dialling' | 'ringing' | 'connecting' | 'connected' | 'interrupted' | 'ended';

/** The ordinary ways for a call to end. Every other way is a `Failure`. */
export type Outcome =
  'finished' | 'cancelled' | 'declined' | 'rejected' | 'busy' | 'no_answer' | 'missed' | 'answered_elsewhere';

export interface CallState {
  direction: 'outgoing' | 'incoming';
  peer: Peer;
  mode: Mode;
  phase: Phase;
  muted: boolean;
  /** The device has taken the microphone away, for a locked screen or a telephone call. */
  microphoneTaken?: boolean;
  /** A guest has chosen to write. No microphone is opened, and nothing is played. */
  textOnly?: boolean;
  /** The domain whose proxy this side's signalling goes through. */
  visited?: string | undefined;
  /** False for a call with a phone without end-to-end encryption. */
  endToEnd: boolean;
  /** Whether this side's hello names it. */
  shown?: boolean;
  /** To compare aloud, once there is a key. */
  words?: string[];
  /** The same, for people who read no English. */
  numbers?: string[];
  /** The person said that they match. */
  compared?: boolean;
  frames?: FrameStatus;
  /** Missing until it is chosen. No address leaves before then. */
  path?: PathKind;
  /** The SIP dialog is confirmed. From then on the call can outlive its socket. */
  established?: boolean;
  /** ICE has a working path. */
  pathIsUp?: boolean;
  /** No audio packets have come for a while. */
  silent?: boolean;
  /** Whether this side dials an address when it is asked to. A guest does not, and nor does whoever answers one. */
  transferable?: boolean;
  question?: Question;
  /** For how many days this side's home keeps call records. */
  recordDays?: number;
  /** Why a call that rings may not be answered. */
  obstacle?: Failure;
  inCall: InCallState;
  /** This side's SIP messages, as they left. */
  sent: string[];
  /** Milliseconds since the epoch. */
  connectedAt?: number;
  endedAt?: number;
  outcome?: Outcome;
  /** Why the call ended or, while it rings, why it could not be answered. */
  failure?: Failure;
}

/** `here` and `there` say which side hung up; what that means depends on how far the call had come. */
export type Cause = 'here' | 'there' | Outcome | Failure;

export function newCall(direction: CallState['direction'], peer: Peer, mode: Mode): CallState {
  const phase = direction === 'outgoing' ? 'dialling' : 'ringing';
  return { direction, peer, mode, phase, muted: false, endToEnd: false, inCall: NOTHING_IN_CALL, sent: [] };
}

export const isUnanswered = ({ phase }: CallState): boolean => phase === 'dialling' || phase === 'ringing';

export const ringsHere = ({ direction, phase }: CallState): boolean =>
  direction === 'incoming' && phase === 'ringing';

/** It has been connected, and has not ended. */
export const isUp = ({ phase }: CallState): boolean => phase === 'connected' || phase === 'interrupted';

/** One side sends no sound for now, and the call waits for it. */
export const isPaused = ({ microphoneTaken, inCall }: CallState): boolean =>
  microphoneTaken === true || inCall.microphoneThere === 'taken';
