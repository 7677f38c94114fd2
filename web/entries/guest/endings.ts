import type { FailureCode } from '../../base/failure.ts';
import type { CallState, Outcome } from '../../phone/call/call-state.ts';
import { text } from '../../text/en.ts';
import { guest } from '../../text/en-guest.ts';
import type { Message } from '../../text/message.ts';

const { endings } = guest;

/** To a guest, being declined is no answer. */
const OUTCOMES: Partial<Record<Outcome, Message>> = {
  no_answer: endings.unanswered,
  declined: endings.unanswered,
  busy: endings.busy,
};

const FAILURES: Partial<Record<FailureCode, Message>> = {
  microphone_refused: text.failures.microphone_refused,
  microphone_missing: text.failures.microphone_missing,
  microphone_busy: text.failures.microphone_busy,
  link_unknown: guest.obstacles.unknown,
  unavailable: endings.unanswered,
  too_many_requests: endings.tooOften,
  overloaded: endings.tooOften,
  relay_none: endings.noRelay,
  relay_silent: endings.relaySilent,
  tampered: endings.unsafe,
  layer_missing: endings.unsafe,
};

/** What the guest is told when a call is over, or never began. */
export function endingOf({ failure, outcome, connectedAt }: Partial<CallState>): Message {
  if (failure) return FAILURES[failure.code] ?? (connectedAt ? endings.cutOff : endings.failed);
  return OUTCOMES[outcome ?? 'finished'] ?? endings.finished;
}
