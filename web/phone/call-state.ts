/** A call as the person sees it: a pure reducer, with no SIP, media or clock. */
import type { Mode } from '../../shared/modes.ts';
import type { Failure } from '../failure.ts';
import type { FrameStatus } from './frames/protection.ts';
import type { PathKind } from './relay/path.ts';
import { NO_TALK, reduceTalk, type Talk, type TalkEvent } from './talk-state.ts';

/**
 * What stands behind a name: a key seen for the first time, the key of earlier calls, one whose words were
 * compared, or no key at all.
 */
export type Trust = 'first' | 'pinned' | 'verified' | 'unproven';

/** The link that a guest called by, and the name of its line if it has one. */
export interface PeerLink {
  alias: string;
  label: string;
  line?: string;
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
  /** The domain whose proxy this side's signalling goes through. */
  visited?: string | undefined;
  /** False for a call with a phone that lacks the layer. */
  endToEnd: boolean;
  /** Whether this side's hello names it. */
  shown?: boolean;
  /** To compare aloud, once there is a key. */
  words?: string[];
  /** The person said that they match. */
  compared?: boolean;
  frames?: FrameStatus;
  /** Missing until it is chosen. No address leaves before then. */
  path?: PathKind;
  question?: Question;
  /** For how many days this side's home keeps call records. */
  recordDays?: number;
  /** Why a call that rings may not be answered. */
  obstacle?: Failure;
  talk: Talk;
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

export type CallEvent =
  | TalkEvent
  | { type: 'sealed'; mode: Mode }
  | { type: 'greeted'; shown: boolean; trust: Trust }
  | { type: 'key_accepted' }
  | { type: 'keyed'; words: string[] }
  | { type: 'compared' }
  | { type: 'frames'; frames: FrameStatus }
  | { type: 'records'; home: number | undefined; peer: number | undefined }
  | { type: 'question'; question: Question | undefined }
  | { type: 'routed'; path: PathKind }
  | { type: 'sent'; message: string }
  | { type: 'ringing' }
  | { type: 'answered' }
  | { type: 'answer_failed'; failure: Failure }
  | { type: 'media_up'; at: number }
  | { type: 'media_down' }
  | { type: 'muted'; muted: boolean }
  | { type: 'ended'; cause: Cause; at: number };

/** The other side decides how many responses there are, so the record needs a bound. */
const MAX_SENT = 50;

export function newCall(direction: CallState['direction'], peer: Peer, mode: Mode): CallState {
  const phase = direction === 'outgoing' ? 'dialling' : 'ringing';
  return { direction, peer, mode, phase, muted: false, endToEnd: false, talk: NO_TALK, sent: [] };
}

export const isUnanswered = ({ phase }: CallState): boolean => phase === 'dialling' || phase === 'ringing';

/** It has been connected, and has not ended. */
export const isUp = ({ phase }: CallState): boolean => phase === 'connected' || phase === 'interrupted';

/** An event that has no meaning in the present phase changes nothing. */
export function reduce(call: CallState, event: CallEvent): CallState {
  // The BYE leaves after the call has ended.
  if (event.type === 'sent') return { ...call, sent: [...call.sent, event.message].slice(0, MAX_SENT) };
  if (call.phase === 'ended') return call;
  switch (event.type) {
    case 'sealed':
      return { ...call, mode: event.mode };
    case 'greeted':
      return { ...call, shown: event.shown, peer: { ...call.peer, trust: event.trust } };
    case 'key_accepted':
      return { ...call, obstacle: undefined, peer: { ...call.peer, trust: 'first' } };
    case 'keyed':
      return { ...call, words: event.words };
    case 'compared': {
      const keyed = call.peer.trust !== undefined && call.peer.trust !== 'unproven';
      return { ...call, compared: true, peer: keyed ? { ...call.peer, trust: 'verified' } : call.peer };
    }
    case 'frames':
      return { ...call, frames: event.frames };
    case 'records':
      return { ...call, recordDays: event.home, peer: { ...call.peer, recordDays: event.peer } };
    case 'question':
      return { ...call, question: event.question };
    case 'routed':
      return { ...call, path: event.path };
    case 'ringing':
      return call.phase === 'dialling' ? { ...call, phase: 'ringing' } : call;
    case 'answered':
      return isUnanswered(call) ? { ...call, phase: 'connecting', failure: undefined } : call;
    case 'answer_failed':
      return call.phase === 'connecting' ? { ...call, phase: 'ringing', failure: event.failure } : call;
    case 'media_up':
      return { ...call, phase: 'connected', connectedAt: call.connectedAt ?? event.at };
    case 'media_down':
      return call.phase === 'connected' ? { ...call, phase: 'interrupted' } : call;
    case 'muted':
      return { ...call, muted: event.muted };
    case 'ended': {
      // What was written and shown goes with the call, but for the texts that may be lost.
      const { transfer, unconfirmed } = call.talk;
      const talk = { ...NO_TALK, transfer, unconfirmed };
      return { ...call, phase: 'ended', endedAt: event.at, talk, ...ending(call, event.cause) };
    }
    default:
      return { ...call, talk: reduceTalk(call.talk, event) };
  }
}

function ending(call: CallState, cause: Cause): Pick<CallState, 'outcome' | 'failure'> {
  if (typeof cause !== 'string') return { failure: cause };
  if (cause !== 'here' && cause !== 'there') return { outcome: cause, failure: undefined };
  const neverBegan = isUnanswered(call) || (call.question && !isUp(call));
  if (!neverBegan) return { outcome: 'finished', failure: undefined };
  if (call.direction === 'outgoing') return { outcome: 'cancelled', failure: undefined };
  return { outcome: cause === 'here' ? 'rejected' : 'missed', failure: undefined };
}
