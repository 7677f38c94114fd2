import { Invitation, type Session, SessionState } from 'sip.js';
import { createOwner, OWNER_HEADER, type Owner } from '../../../shared/sip/dialog-owner.ts';
import type { Failure } from '../../base/failure.ts';
import { pause } from '../../base/waiting.ts';
import type { Connection } from '../sip/connection.ts';
import { DECLINE, failureOfStatus, TEMPORARILY_UNAVAILABLE } from '../sip/status.ts';
import type { Cause, Outcome } from './call-state.ts';
import type { CallHandle } from './dependencies.ts';

const OUTCOMES: Record<number, Outcome> = {
  408: 'no_answer',
  486: 'busy',
  487: 'cancelled',
  600: 'busy',
  603: 'declined',
};

/** Reads an INVITE's final status. A redirection is not followed: it would lead to a name in the clear. */
export const causeOf = (status: number): Outcome | Failure => OUTCOMES[status] ?? failureOfStatus(status);

/** The answer to an INVITE that ends here. A 6xx stops the user's other devices too, so only the person gives it. */
export const refusalOf = (cause: Cause): number => (cause === 'here' ? DECLINE : TEMPORARILY_UNAVAILABLE);

/** A call's SIP dialog, from its INVITE to its BYE. */
export class CallDialog {
  session: Session | undefined;
  /** The key with which this side can move the dialog to another socket. */
  owner: Owner | undefined;
  readonly #call: CallHandle;

  constructor(call: CallHandle, connection: Connection) {
    this.#call = call;
    const onClosed = () => call.dispatch({ type: 'socket_closed' });
    connection.closed.addEventListener('abort', onClosed, { signal: call.ended });
  }

  async createOwner(): Promise<void> {
    this.owner = await createOwner();
  }

  /** For the INVITE or its 200. */
  get ownerHeader(): string {
    return `${OWNER_HEADER}: ${this.owner?.publicKey}`;
  }

  /** Reports whether the session is established or given up. After that, the recovery watches it. */
  follow(session: Session): void {
    const call = this.#call;
    const onState = () => {
      if (call.state.established) return;
      if (session.state === SessionState.Terminated) call.dispatch({ type: 'ended', cause: 'there' });
      if (session.state === SessionState.Established) call.dispatch({ type: 'established' });
    };
    this.session = session;
    session.stateChange.addListener(onState);
    onState();
  }

  /** Sends a refusal, a CANCEL or a BYE, whichever the session's state calls for. */
  async leave(cause: Cause, afterMs: number): Promise<void> {
    if (afterMs > 0) await pause(afterMs);
    const { session } = this;
    if (!session || session.state === SessionState.Terminated) return;
    if (session instanceof Invitation && session.state !== SessionState.Established)
      return session.reject({ statusCode: refusalOf(cause) });
    return session.dispose();
  }
}
