import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import type { Flow, FlowWatcher } from '../base/flow.ts';
import { Timer } from '../base/timers.ts';
import { TRYING_MS } from '../base/timing.ts';
import { type OwnStatus, ownResponse, responseHeaders, siblingRequest } from '../syntax/build.ts';
import { tagOf } from '../syntax/grammar.ts';
import {
  headerValue,
  headerValues,
  messageText,
  type SipRequest,
  type SipResponse,
} from '../syntax/message.ts';
import type { ParsedRequest } from '../syntax/parse.ts';
import { randomToken } from '../syntax/random.ts';
import type { ServerTransaction } from '../transaction/server.ts';
import { type Application, dialogIdOf, type Sent } from './application.ts';
import { appendDraft } from './compose.ts';
import type { DialogTables } from './dialog.ts';
import { Dialog, dialogKey, remoteTarget } from './dialog.ts';
import { noteRegistration } from './registrations.ts';

export interface Arrival {
  request: ParsedRequest;
  flow: Flow;
  transaction: ServerTransaction;
}

interface Tables extends DialogTables {
  incoming: Map<string, IncomingRequest>;
  invites: Map<string, IncomingRequest>;
}

/** A request that the application has been given and has not finally answered: the UAS of RFC 3261 §8.2. */
export class IncomingRequest implements FlowWatcher {
  readonly app: Application;
  readonly request: ParsedRequest;
  readonly dialog: Dialog | undefined;
  readonly #id: string;
  readonly #context: Tables;
  readonly #flow: Flow;
  readonly #transaction: ServerTransaction;
  readonly #timer: Timer;
  #tag = '';

  constructor(context: Tables, app: Application, { request, flow, transaction }: Arrival, dialog?: Dialog) {
    this.#context = context;
    this.app = app;
    this.request = request;
    this.dialog = dialog;
    this.#id = context.nextId();
    this.#flow = flow;
    this.#transaction = transaction;
    this.#timer = new Timer(context.timers);
  }

  /** The To tag that all responses add (RFC 3261 §8.2.6.2); empty if the request's To has one. */
  get newTag(): string {
    if (!this.request.toTag) this.#tag ||= randomToken();
    return this.#tag;
  }

  get #invite(): boolean {
    return this.request.method === 'INVITE';
  }

  get #dialogId(): string {
    return this.dialog?.state.id ?? (this.#invite ? dialogIdOf(this.#id, this.newTag) : '');
  }

  start(): void {
    const { request } = this;
    this.#context.incoming.set(this.#id, this);
    if (this.#invite) {
      this.#context.invites.set(request.callId, this);
      if (this.#flow.reliable) this.#flow.watch(this);
      this.#timer.after(TRYING_MS, () => this.#sayTrying());
    } else {
      // RFC 4320 §4.1 forbids 408 here.
      this.#timer.after(EDGE_LIMITS.unansweredRequestMs, () => this.reject(504));
    }
    if (this.dialog) this.app.deliver(request, this.#flow, this.#id, this.#dialogId);
    else this.app.offer(request, this.#flow, this.#id);
  }

  /** Completes and sends a response of the application's. */
  respond(draft: SipResponse): Sent {
    const { request } = this;
    const { status, reason, body } = draft;
    const to = headerValue(draft.headers, 'To');
    if (to && !request.toTag) this.#tag ||= tagOf(to) ?? '';
    const headers = responseHeaders(request.headers, status === 100 ? '' : this.newTag);
    const local = this.#context.local(this.#flow.transport);
    const refreshes = status > 100 && status < 300 && (this.#invite || request.method === 'UPDATE');
    // RFC 3261 §12.1.1: a response that makes a dialog, early or not, repeats the route and has a Contact.
    if (refreshes && !headerValue(draft.headers, 'Record-Route')) {
      for (const header of request.headers) if (header[0] === 'Record-Route') headers.push(header);
    }
    const contact = refreshes ? (this.dialog?.state.contact ?? local.contactFor(request)) : undefined;
    appendDraft(headers, draft, local, contact);
    const response = { status, reason, headers, body };
    const text = messageText(response);

    if (status >= 200) this.#finish();
    // RFC 3261 §13.3.1.1: a provisional response asks for more time.
    else if (this.#invite) this.#timer.after(EDGE_LIMITS.unansweredInviteMs, () => this.withdraw(408));
    if (status === 200) this.dialog?.acceptedOn(this.#flow, refreshes);
    // Anyone may ask a server for its options (RFC 3261 §11).
    if (status > 100 && status < 300 && (this.dialog || request.method !== 'OPTIONS')) this.#flow.markKnown();
    const onAckTimeout = refreshes && status >= 200 ? this.#accept(response) : undefined;
    if (status === 200 && request.method === 'REGISTER' && this.#flow.reliable) {
      noteRegistration(this.#flow, request, draft, this.#context.timers.now());
    }
    this.#transaction.respond(status, text, onAckTimeout);
    const dialogId = this.dialog?.ended ? '' : this.#dialogId;
    return { message: response, flow: this.#flow, transactionId: this.#id, dialogId };
  }

  /** Sends a final response of the edge's own. */
  reject(status: OwnStatus): void {
    this.#finish();
    this.#transaction.respond(status, messageText(ownResponse(this.request.headers, status, this.newTag)));
  }

  /** Rejects an INVITE and takes it back from the application, which understands only CANCEL for that. */
  withdraw(status: OwnStatus, cancel: SipRequest = siblingRequest(this.request, 'CANCEL')): void {
    this.reject(status);
    this.app.deliver(cancel, this.#flow, this.#id, this.#dialogId);
  }

  onFlowClosed(): void {
    this.withdraw(487);
  }

  /** RFC 3261 §17.2.1. Most INVITEs are challenged or rung sooner, and need none. */
  #sayTrying(): void {
    this.#timer.after(EDGE_LIMITS.unansweredInviteMs - TRYING_MS, () => this.withdraw(408));
    this.#transaction.respond(100, messageText(ownResponse(this.request.headers, 100, '')));
  }

  #finish(): void {
    this.#timer.clear();
    this.#flow.unwatch(this);
    this.#context.incoming.delete(this.#id);
    if (this.#invite) this.#context.invites.delete(this.request.callId);
  }

  /** Makes or refreshes the dialog (RFC 3261 §12.1.1, RFC 6141 §4.6), and returns what to do without an ACK. */
  #accept(response: SipResponse): (() => void) | undefined {
    const { request } = this;
    const dialog =
      this.dialog ??
      new Dialog(this.#context, this.app, this.#flow, {
        id: this.#dialogId,
        key: dialogKey(request.callId, this.newTag, request.fromTag),
        callId: request.callId,
        local: headerValue(response.headers, 'To') ?? '',
        remote: headerValue(request.headers, 'From') ?? '',
        localTag: this.newTag,
        localSeq: 0,
        remoteSeq: request.cseq,
        contact: '',
        target: '',
        routeSet: headerValues(request.headers, 'Record-Route'),
      });
    dialog.state.target = remoteTarget(request) ?? dialog.state.target;
    dialog.state.contact = headerValue(response.headers, 'Contact') ?? '';
    if (!this.#invite) return undefined;
    dialog.answer = {
      cseq: request.cseq,
      transactionId: this.#id,
      transaction: this.#transaction,
      initial: !this.dialog,
      offers: request.body === '' && response.body !== '',
    };
    // RFC 3261 §13.3.1.4.
    return () => {
      dialog.confirm();
      dialog.hangUp('ACK timeout');
    };
  }
}
