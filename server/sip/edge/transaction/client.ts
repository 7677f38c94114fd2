import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import type { Flow, FlowWatcher } from '../base/flow.ts';
import { Timer, type Timers } from '../base/timers.ts';
import { MADE_UP_RESPONSE_DELAY_MS, T2, TRANSACTION_TIMEOUT } from '../base/timing.ts';
import { type OwnStatus, siblingRequest } from '../syntax/build.ts';
import { headerValue, messageText, type SipRequest } from '../syntax/message.ts';
import type { ParsedResponse } from '../syntax/parse.ts';

/** Five sendings to a phone that registered over UDP. Timer B would leave its caller in silence for 32 s. */
export const UNHEARD_MS = 8000;

type State = 'new' | 'calling' | 'proceeding' | 'completed' | 'accepted' | 'terminated';

export interface ClientUser {
  /** Each provisional but 100, one failure, or each 2xx to INVITE and its copies (RFC 6026 §7.2). */
  onResponse(response: ParsedResponse, source: Flow): void;
  /** A response with this transaction's branch that came over another connection. */
  onStray(response: ParsedResponse, source: Flow): void;
  /** No final response will come in time. A late one may still follow. */
  onFailure(status: OwnStatus): void;
  onTerminated(): void;
}

const NOBODY: ClientUser = { onResponse() {}, onStray() {}, onFailure() {}, onTerminated() {} };

/** The client transactions of one edge. */
export class ClientTransactions {
  readonly timers: Timers;
  readonly table = new Map<string, ClientTransaction>();

  constructor(timers: Timers) {
    this.timers = timers;
  }

  /** RFC 3261 §17.1.3. A response that matches nothing is dropped (RFC 6026 §7.2). */
  receive(response: ParsedResponse, source: Flow): void {
    this.table.get(`${response.via.branch} ${response.method}`)?.receive(response, source);
  }
}

/** The client transactions of RFC 3261 §17.1, with the Accepted state of RFC 6026 §7.2, and CANCEL (§9.1). */
export class ClientTransaction implements FlowWatcher {
  readonly #all: ClientTransactions;
  readonly #branch: string;
  readonly #key: string;
  readonly #request: SipRequest;
  readonly #flow: Flow;
  readonly #user: ClientUser;
  readonly #timer: Timer;
  #state: State = 'new';
  #cancel: SipRequest | undefined;
  #ack = '';

  constructor(all: ClientTransactions, branch: string, request: SipRequest, flow: Flow, user = NOBODY) {
    this.#all = all;
    this.#branch = branch;
    this.#key = `${branch} ${request.method}`;
    this.#request = request;
    this.#flow = flow;
    this.#user = user;
    this.#timer = new Timer(all.timers);
  }

  get #invite(): boolean {
    return this.#request.method === 'INVITE';
  }

  get #unanswered(): boolean {
    return this.#state === 'calling' || this.#state === 'proceeding';
  }

  /** A `hurried` INVITE over UDP is given up before timer B if nothing at all answers it. */
  start(hurried = false): void {
    this.#state = 'calling';
    this.#all.table.set(this.#key, this);
    if (!this.#flow.open) {
      this.onFlowClosed();
      return;
    }
    const text = messageText(this.#request);
    this.#flow.watch(this);
    this.#flow.send(text);
    // Timers B and F end the wait. Timer A doubles without bound, and timer E up to T2.
    const timeOut = () => {
      this.#flow.doubt();
      this.#fail(408);
    };
    const next = (gap: number) => {
      if (this.#invite) return 2 * gap;
      return this.#state === 'proceeding' ? T2 : Math.min(2 * gap, T2);
    };
    const resend = () => this.#flow.send(text);
    if (this.#flow.reliable) this.#timer.after(TRANSACTION_TIMEOUT, timeOut);
    else if (hurried) this.#timer.retransmit(resend, next, () => this.#giveUp(), UNHEARD_MS);
    else this.#timer.retransmit(resend, next, timeOut);
  }

  /** Fails with a made-up status instead of waiting, or instead of starting. */
  abort(status: OwnStatus): void {
    this.#timer.after(MADE_UP_RESPONSE_DELAY_MS, () => this.#fail(status));
  }

  /** Returns false if there is nothing to cancel. The CANCEL waits for a provisional response. */
  cancel(request = siblingRequest(this.#request, 'CANCEL')): boolean {
    if (!this.#invite || !this.#unanswered) return false;
    if (this.#cancel) return true;
    this.#cancel = request;
    if (this.#state === 'proceeding') this.#sendCancel(request);
    return true;
  }

  /** RFC 3261 §17.1.4. */
  onFlowClosed(): void {
    this.abort(this.#flow.dialled ? 503 : 410);
  }

  receive(response: ParsedResponse, source: Flow): void {
    // Over UDP, a host with several addresses may answer from any of them.
    if (source.reliable || this.#flow.reliable ? source !== this.#flow : !this.#flow.open) {
      this.#user.onStray(response, source);
      return;
    }
    const { status } = response;
    if (this.#unanswered) {
      if (status < 200) this.#proceed();
      else this.#finish(response);
      if (status > 100) this.#user.onResponse(response, source);
      // Timer K only absorbs copies, which are dropped anyway once nothing matches them. Timer D is for UDP.
      if (this.#state === 'completed' && (!this.#invite || this.#flow.reliable)) this.#terminate();
    } else if (this.#state === 'completed' && status >= 300) this.#flow.send(this.#ack);
    else if (this.#state === 'accepted' && status >= 200 && status < 300)
      this.#user.onResponse(response, source);
  }

  #proceed(): void {
    if (this.#state === 'proceeding') return;
    this.#state = 'proceeding';
    if (!this.#invite) return;
    if (this.#cancel) this.#sendCancel(this.#cancel);
    else this.#timer.after(EDGE_LIMITS.ringingMs, () => this.#ringOut());
  }

  /** Timer C, RFC 3261 §16.8. Further provisional responses do not renew it, so no peer can ring for ever. */
  #ringOut(): void {
    this.cancel();
    this.#user.onFailure(408);
  }

  /** The transaction stays, so that a phone that responds after all gets its CANCEL or BYE. */
  #giveUp(): void {
    this.#timer.after(TRANSACTION_TIMEOUT, () => this.#terminate());
    this.#ringOut();
  }

  #sendCancel(cancel: SipRequest): void {
    new ClientTransaction(this.#all, this.#branch, cancel, this.#flow).start();
    // RFC 3261 §9.1: without a final response in 64*T1, the INVITE counts as cancelled.
    if (this.#flow.open) this.#timer.after(TRANSACTION_TIMEOUT, () => this.#fail(487));
  }

  #finish(response: ParsedResponse): void {
    this.#flow.unwatch(this);
    this.#state = this.#invite && response.status < 300 ? 'accepted' : 'completed';
    if (!this.#invite) return;
    // Timers D and M.
    this.#timer.after(TRANSACTION_TIMEOUT, () => this.#terminate());
    if (this.#state === 'accepted') return;
    this.#ack = messageText(siblingRequest(this.#request, 'ACK', headerValue(response.headers, 'To')));
    this.#flow.send(this.#ack);
  }

  #fail(status: OwnStatus): void {
    try {
      this.#user.onFailure(status);
    } finally {
      this.#terminate();
    }
  }

  #terminate(): void {
    this.#state = 'terminated';
    this.#timer.clear();
    this.#flow.unwatch(this);
    this.#all.table.delete(this.#key);
    this.#user.onTerminated();
  }
}
