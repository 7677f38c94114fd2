/**
 * A call as a pure state machine. An event and the time go in, and the next state and some actions come out.
 * `call.ts` hands each action to the call's dialog, keys, media or recovery.
 */
import type { InCallMessage, InCallType, MessageOf } from '../../../shared/call-keys/in-call.ts';
import type { Mode } from '../../../shared/sealed-id/modes.ts';
import { Failure } from '../../base/failure.ts';
import type { FrameStatus } from '../frames/protection.ts';
import type { Trust } from '../keys/contacts.ts';
import type { PathKind } from '../relay/path.ts';
import { type CallState, type Cause, isPaused, isUnanswered, isUp, type Question } from './call-state.ts';
import { afterCall } from './file-state.ts';
import {
  type InCallEvent,
  isInGroup,
  isTransferRequest,
  NOTHING_IN_CALL,
  reduceInCall,
} from './in-call-state.ts';

export type CallEvent =
  | InCallEvent
  // From the person.
  | { type: 'muted'; muted: boolean }
  | { type: 'compared' }
  | { type: 'key_accepted' }
  | { type: 'question'; question: Question | undefined }
  // From the dialog.
  | { type: 'records'; home: number | undefined; peer: number | undefined }
  | { type: 'sealed'; mode: Mode }
  | { type: 'sent'; message: string }
  | { type: 'ringing' }
  | { type: 'answered' }
  | { type: 'answer_failed'; failure: Failure }
  | { type: 'established' }
  | { type: 'socket_closed' }
  // From the keys.
  | { type: 'greeted'; shown: boolean; trust: Trust }
  | { type: 'keyed'; words: string[]; numbers: string[] }
  | { type: 'frames'; frames: FrameStatus }
  | { type: 'keys_failed'; failure: Failure }
  // From the media and the recovery.
  | { type: 'routed'; path: PathKind }
  | { type: 'path'; up: boolean }
  | { type: 'silent'; silent: boolean }
  | { type: 'unplugged' }
  | { type: 'microphone_taken'; taken: boolean }
  // From anywhere. With `afterMs`, the BYE waits that long.
  | { type: 'ended'; cause: Cause; afterMs?: number };

export type CallAction =
  // For the dialog.
  | { type: 'leave'; cause: Cause; afterMs: number }
  // For the keys.
  | { type: 'send'; message: InCallMessage }
  | { type: 'pin' }
  | { type: 'pause'; paused: boolean }
  // For the media.
  | { type: 'mute'; muted: boolean }
  | { type: 'stop_video' }
  | { type: 'show_video'; message: MessageOf<'video'> }
  | { type: 'start_recovery' }
  | { type: 'hand_off'; ufrag: string }
  /** Every part frees what it holds. */
  | { type: 'release' };

type Step = [state: CallState, ...actions: CallAction[]];

/** After the other side's `bye` message, this side waits this long for its BYE before sending its own. */
const BYE_MS = 2000;
/** The other side decides how many responses there are, so the list of sent messages needs a limit. */
const MAX_SENT = 50;

/** An event that has no meaning in the present state changes nothing. */
export function step(call: CallState, event: CallEvent, now: number): Step {
  const [next, ...actions] = react(call, event, now);
  if (next.phase === 'ended' || !next.endToEnd) return [next, ...actions];
  // Every call says how its microphone is as soon as it can, so that the message itself shows nothing.
  const isFirstChance = next.inCall.accepts.length > 0 && call.inCall.accepts.length === 0;
  const state = microphoneOf(next);
  if (isFirstChance || state !== microphoneOf(call))
    actions.push({ type: 'send', message: { type: 'microphone', state } });
  // Only sound and texts are passed on within a group.
  if (isInGroup(next.inCall) && !isInGroup(call.inCall)) actions.push({ type: 'stop_video' });
  const paused = isPaused(next);
  if (paused === isPaused(call) && !(paused && isFirstChance)) return [next, ...actions];
  return [withSound(next, now), ...actions, { type: 'pause', paused }];
}

function microphoneOf({ microphoneTaken, textOnly, muted }: CallState): MessageOf<'microphone'>['state'] {
  if (microphoneTaken) return 'taken';
  if (textOnly) return 'none';
  return muted ? 'muted' : 'on';
}

function react(call: CallState, event: CallEvent, now: number): Step {
  // The BYE leaves after the call has ended.
  if (event.type === 'sent') return [{ ...call, sent: [...call.sent, event.message].slice(0, MAX_SENT) }];
  if (call.phase === 'ended') return [call];

  switch (event.type) {
    case 'muted': {
      // That notice says that the person is muted.
      const isOutdated = call.inCall.trouble?.code === 'microphone_unplugged' && !event.muted;
      const next = isOutdated ? withInCall(call, { type: 'trouble', trouble: undefined }) : call;
      return withMicrophone({ ...next, muted: event.muted });
    }
    case 'microphone_taken':
      return [{ ...call, microphoneTaken: event.taken }];
    case 'held':
      return hold(call, event.held);
    case 'compared': {
      const keyed = call.peer.trust !== undefined && call.peer.trust !== 'unproven';
      return [{ ...call, compared: true, peer: keyed ? { ...call.peer, trust: 'verified' } : call.peer }];
    }
    case 'key_accepted':
      return [{ ...call, obstacle: undefined, peer: { ...call.peer, trust: 'first' } }];
    case 'question':
      return [{ ...call, question: event.question }];

    case 'records':
      return [{ ...call, recordDays: event.home, peer: { ...call.peer, recordDays: event.peer } }];
    case 'sealed':
      return [{ ...call, mode: event.mode }];
    case 'ringing':
      return [call.phase === 'dialling' ? { ...call, phase: 'ringing' } : call];
    case 'answered':
      return [isUnanswered(call) ? { ...call, phase: 'connecting', failure: undefined } : call];
    case 'answer_failed':
      return [call.phase === 'connecting' ? { ...call, phase: 'ringing', failure: event.failure } : call];
    case 'established':
      return call.established ? [call] : [{ ...call, established: true }, { type: 'start_recovery' }];
    case 'socket_closed':
      return call.established ? [call] : end(call, new Failure('connection_lost'), now);

    case 'greeted':
      return [{ ...call, shown: event.shown, peer: { ...call.peer, trust: event.trust } }];
    case 'keyed':
      return [{ ...call, words: event.words, numbers: event.numbers }, { type: 'pin' }];
    case 'frames':
      return [withSound({ ...call, frames: event.frames }, now)];
    case 'keys_failed': {
      // When the path is down the key handshakes stop too, and their time runs out first.
      const cutOff = event.failure.code === 'keys_lost' && (!call.pathIsUp || isPaused(call));
      return end(call, cutOff ? new Failure('media_lost') : event.failure, now);
    }
    case 'message':
      return event.from === 'there' ? receive(call, event.message, now) : [withInCall(call, event)];

    case 'routed':
      return [{ ...call, path: event.path }];
    case 'path':
      return [withSound({ ...call, pathIsUp: event.up }, now)];
    case 'silent':
      return [withSound({ ...call, silent: event.silent }, now)];
    case 'unplugged': {
      const trouble = new Failure('microphone_unplugged');
      return withMicrophone(withInCall({ ...call, muted: true }, { type: 'trouble', trouble }));
    }

    case 'ended':
      return end(call, event.cause, now, event.afterMs);
    default:
      return [withInCall(call, event)];
  }
}

export const isMicrophoneOff = ({ muted, inCall }: CallState): boolean => muted || inCall.held;

const withInCall = (call: CallState, event: InCallEvent): CallState => ({
  ...call,
  inCall: reduceInCall(call.inCall, event),
});

const withMicrophone = (call: CallState): Step => [call, { type: 'mute', muted: isMicrophoneOff(call) }];

/** A call is connected while sound arrives. In an end-to-end call, that sound must be protected frames. A paused call stays connected, so that texts go on. */
function withSound(call: CallState, now: number): CallState {
  const flows = !call.silent && (!call.endToEnd || call.frames?.state === 'flowing');
  if (call.pathIsUp && (flows || (isPaused(call) && isUp(call))))
    return { ...call, phase: 'connected', connectedAt: call.connectedAt ?? now };
  return call.phase === 'connected' ? { ...call, phase: 'interrupted' } : call;
}

/** On hold, neither side hears or sees the other. The audio frames go on, as they do in mute. */
function hold(call: CallState, held: boolean): Step {
  if (held === call.inCall.held) return [call];
  const video: CallAction[] = held ? [{ type: 'stop_video' }] : [];
  return [
    ...withMicrophone(withInCall(call, { type: 'held', held })),
    ...video,
    { type: 'send', message: { type: 'hold', held } },
  ];
}

/** Whether this side takes a type of message. A guest can ask a member's phone for nothing. */
export function takes({ transferable, peer, direction }: CallState, type: InCallType): boolean {
  if (type === 'transfer' || type === 'take-over') return transferable === true;
  if (type === 'new-path') return direction === 'outgoing';
  if (type === 'hand-over') return peer.greeting !== undefined;
  return type !== 'group' || !peer.link;
}

function receive(call: CallState, message: InCallMessage, now: number): Step {
  if (!takes(call, message.type)) return [call];
  if (message.type === 'bye') return end(call, 'there', now, BYE_MS);
  if (message.type === 'new-path') return [call, { type: 'hand_off', ufrag: message.ufrag }];
  if (message.type === 'video') return [call, { type: 'show_video', message }];
  const next = withInCall(call, { type: 'message', from: 'there', message });
  // A transfer is refused without asking the person if another is open, or if there have been too many.
  if (isTransferRequest(message) && next.inCall.transfer === call.inCall.transfer)
    return [next, { type: 'send', message: { type: 'transfer-result', result: 'refused' } }];
  if (message.type === 'file' && next.inCall.files === call.inCall.files)
    return [next, { type: 'send', message: { type: 'file-status', key: message.key, status: 'stopped' } }];
  return [next];
}

function end(call: CallState, cause: Cause, now: number, afterMs = 0): Step {
  // Texts and pictures are erased with the call. Only texts that may not have arrived stay, to tell the person.
  const { transfer, unconfirmed, files } = call.inCall;
  const inCall = { ...NOTHING_IN_CALL, transfer, unconfirmed, files: afterCall(files) };
  return [
    { ...call, phase: 'ended', endedAt: now, inCall, ...ending(call, cause) },
    { type: 'release' },
    { type: 'leave', cause, afterMs },
  ];
}

function ending(call: CallState, cause: Cause): Pick<CallState, 'outcome' | 'failure'> {
  if (typeof cause !== 'string') return { failure: cause };
  if (cause !== 'here' && cause !== 'there') return { outcome: cause, failure: undefined };
  const neverBegan = isUnanswered(call) || (call.question && !isUp(call));
  if (!neverBegan) return { outcome: 'finished', failure: undefined };
  if (call.direction === 'outgoing') return { outcome: 'cancelled', failure: undefined };
  return { outcome: cause === 'here' ? 'rejected' : 'missed', failure: undefined };
}
