import type { FailureCode } from '../../base/failure.ts';
import type { CallState, Outcome } from '../../phone/call/call-state.ts';
import type { Message } from '../../text/text.ts';
import { text } from '../../text/text.ts';

/** What the guest is told when a call is over, or never began. */
export function endingOf({ failure, outcome, connectedAt }: Partial<CallState>): Message {
  const { endings, obstacles } = text.guest;
  /** To a guest, being declined is no answer. */
  const outcomes: Partial<Record<Outcome, Message>> = {
    no_answer: endings.unanswered,
    declined: endings.unanswered,
    busy: endings.busy,
  };
  const failures: Partial<Record<FailureCode, Message>> = {
    microphone_refused: text.failures.microphone_refused,
    microphone_missing: text.failures.microphone_missing,
    microphone_busy: text.failures.microphone_busy,
    link_unknown: obstacles.unknown,
    unavailable: endings.unanswered,
    too_many_requests: endings.tooOften,
    overloaded: endings.tooOften,
    relay_none: endings.noRelay,
    relay_silent: endings.relaySilent,
    tampered: endings.unsafe,
    layer_missing: endings.unsafe,
  };
  if (failure) return failures[failure.code] ?? (connectedAt ? endings.cutOff : endings.failed);
  return outcomes[outcome ?? 'finished'] ?? endings.finished;
}
