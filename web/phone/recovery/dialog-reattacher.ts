import { type Core, type Session, SessionState } from 'sip.js';
import { CLAIM_HEADER, isSignallingLost, type Owner } from '../../../shared/sip/dialog-owner.ts';
import { abortable, aborted, backoff, deadline, pause } from '../../base/waiting.ts';
import type { Connection } from '../sip/connection.ts';
import { ATTEMPT_MS } from '../sip/reconnecting-socket.ts';

/** RFC 3261 section 12.2.1.2. */
const NO_SUCH_DIALOG = 481;
/** The home gives a dialog 45 s without its socket, and takes up to 50 s to notice that a silent one is dead. */
const DIALOG_LIFE_MS = 95_000;
/** Browsers delay the connections of a page whose attempts fail often, so only the first few are hurried. */
const HURRIED_ATTEMPTS = 8;

export interface ReattachEvents {
  onMoved(): void;
  /** The dialog is gone, but nobody hung up. */
  onGone(): void;
  onHangUp(): void;
}

/** Keeps an established call's dialog on the connection's present socket. */
export class DialogReattacher {
  readonly #session: Session;
  readonly #connection: Connection;
  readonly #owner: Owner;
  readonly #events: ReattachEvents;
  readonly #gone = new AbortController();
  readonly #stop: AbortSignal;
  /** The closing of the socket that the dialog is on. */
  #socket: AbortSignal;
  #moved = new AbortController();

  constructor(
    session: Session,
    connection: Connection,
    owner: Owner,
    ended: AbortSignal,
    events: ReattachEvents,
  ) {
    this.#session = session;
    this.#connection = connection;
    this.#owner = owner;
    this.#events = events;
    this.#stop = AbortSignal.any([ended, this.#gone.signal]);
    this.#socket = connection.closed;
    const dialog = session.dialog as Core.SessionDialog;
    session.delegate = {
      ...session.delegate,
      onBye: (bye) => {
        void bye.accept();
        if (isSignallingLost(bye.request.getHeader('Reason'))) this.#lose();
      },
      // SIP.js would refuse every later offer if this one's ACK, which says nothing, were lost with a socket.
      onInvite: () => {
        dialog.reinviteUserAgentServer = undefined;
      },
    };
    session.stateChange.addListener((state) => {
      if (state === SessionState.Terminated && !this.#gone.signal.aborted) events.onHangUp();
    });
    void this.#run(dialog);
  }

  /** Resolves once the dialog is on a socket that answers, with that socket's closing. Rejects if it is gone. */
  async live(): Promise<AbortSignal> {
    await abortable(this.#connection.check(), this.#stop);
    while (this.#socket.aborted) await abortable(aborted(this.#moved.signal), this.#stop);
    return AbortSignal.any([this.#socket, this.#stop]);
  }

  /** Sends the media's offer in a re-INVITE. Gives the final status. */
  async reinvite(): Promise<number | undefined> {
    const status = await new Promise<number | undefined>((resolve, reject) => {
      const settle = ({ message }: Core.IncomingResponse) => resolve(message.statusCode);
      this.#session.invite({ requestDelegate: { onAccept: settle, onReject: settle } }).catch(reject);
    });
    if (status === NO_SUCH_DIALOG) this.#lose();
    return status;
  }

  async #run(dialog: Core.SessionDialog): Promise<void> {
    for (;;) {
      await aborted(AbortSignal.any([this.#socket, this.#stop]));
      if (this.#stop.aborted) return;
      if (!(await this.#move(dialog))) return this.#lose();
      this.#moved.abort();
      this.#moved = new AbortController();
      this.#events.onMoved();
    }
  }

  async #move(dialog: Core.SessionDialog): Promise<boolean> {
    const stop = deadline(DIALOG_LIFE_MS, this.#stop);
    for (let failures = 0; !stop.aborted; failures++) {
      const turn = pause(backoff(Math.max(0, failures - HURRIED_ATTEMPTS)), stop);
      const status = await this.#claim(dialog, stop).catch(() => undefined);
      if (status === 200) return true;
      if (status === NO_SUCH_DIALOG) return false;
      await turn;
    }
    return false;
  }

  async #claim(dialog: Core.SessionDialog, stop: AbortSignal): Promise<number | undefined> {
    await abortable(this.#connection.open(ATTEMPT_MS), stop);
    const extraHeaders = [`${CLAIM_HEADER}: ${await this.#owner.claim(dialog.callId)}`];
    const { closed } = this.#connection;
    const response = new Promise<Core.IncomingResponse>((resolve) => {
      const request = dialog.createOutgoingRequestMessage('OPTIONS', { extraHeaders });
      dialog.userAgentCore.request(request, { onAccept: resolve, onRedirect: resolve, onReject: resolve });
    });
    const { statusCode } = (await abortable(response, deadline(ATTEMPT_MS, stop, closed))).message;
    if (statusCode === 200) this.#socket = closed;
    return statusCode;
  }

  #lose(): void {
    if (this.#stop.aborted) return;
    this.#gone.abort();
    this.#events.onGone();
  }
}
