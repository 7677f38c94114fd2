import { Failure, type FailureCode } from '../../failure.ts';
import type { Cause, Outcome } from '../call-state.ts';

export const TEMPORARILY_UNAVAILABLE = 480;
export const BUSY_HERE = 486;
export const DECLINE = 603;

const OUTCOMES: Record<number, Outcome> = {
  408: 'no_answer',
  486: 'busy',
  487: 'cancelled',
  600: 'busy',
  603: 'declined',
};

const FAILURES: Record<number, FailureCode> = {
  401: 'refused',
  403: 'refused',
  404: 'bad_address',
  407: 'refused',
  412: 'clocks_differ',
  415: 'incompatible',
  429: 'too_many_requests',
  480: 'unavailable',
  484: 'bad_address',
  488: 'incompatible',
  502: 'domain_unreachable',
  503: 'overloaded',
  504: 'domain_unreachable',
  604: 'bad_address',
  606: 'incompatible',
};

export const failureOfStatus = (status: number): Failure => new Failure(FAILURES[status] ?? 'unexpected');

/** Reads an INVITE's final status. A redirection is not followed: it would lead to a name in the clear. */
export const causeOf = (status: number): Outcome | Failure => OUTCOMES[status] ?? failureOfStatus(status);

/** The answer to an INVITE that ends here. A 6xx stops the user's other devices too, so only the person gives it. */
export const refusalOf = (cause: Cause): number => (cause === 'here' ? DECLINE : TEMPORARILY_UNAVAILABLE);
