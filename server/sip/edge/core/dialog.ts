import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { type Flow, type FlowWatcher, MissingFlow } from '../base/flow.ts';
import { Timer } from '../base/timers.ts';
import { addressUri, parseAddress, parseUri } from '../syntax/grammar.ts';
import { type Content, type Header, headerValue, type SipRequest } from '../syntax/message.ts';
import { randomBranch } from '../syntax/random.ts';
import { ClientTransaction } from '../transaction/client.ts';
import type { ServerTransaction } from '../transaction/server.ts';
import type { Application, Sent } from './application.ts';
import { appendDraft, dialogRoute, maxForwards, NEEDS_CONTACT } from './compose.ts';
import type { Context } from './context.ts';
import { replacementFlow } from './next-hop.ts';

/** RFC 3326, with the status for what has gone. */
const SIGNALLING_LOST: Header = ['Reason', 'SIP;cause=410'];

/** The tables that a dialog uses. */
export interface DialogTables extends Context {
  dialogsById: Map<string, Dialog>;
  dialogsByKey: Map<string, Dialog>;
  invites: ReadonlyMap<string, { dialog: Dialog | undefined; withdraw(status: 487): void }>;
}

/** A request that was sent in a dialog, and has no final response yet. */
interface Unanswered {
  transaction: ClientTransaction;
}

/** RFC 3261 §12.1. */
export interface DialogState {
  id: string;
  key: string;
  callId: string;
  /** From and To of the requests that the edge sends, with their tags. */
  local: string;
  remote: string;
  localTag: string;
  localSeq: number;
  remoteSeq: number;
  contact: string;
  target: string;
  routeSet: string[];
}

export interface Prepared {
  request: SipRequest;
  branch: string;
  flow: Flow;
}

/** A 2xx that the edge sent and whose ACK has not come. */
export interface Answer {
  cseq: number;
  transactionId: string;
  transaction: ServerTransaction;
  initial: boolean;
  /** It has an offer, which the ACK must answer (RFC 5407 §3.1.5). */
  offers: boolean;
}

/** RFC 3261 §12: a Call-ID has no spaces, and a length keeps the two tags apart. */
export function dialogKey(callId: string, localTag: string, remoteTag: string): string {
  return `${callId} ${localTag.length} ${localTag}${remoteTag}`;
}

/** The SIP URI in a message's Contact, if it can serve as a Request-URI. */
export function remoteTarget(message: Content): string | undefined {
  const uri = parseAddress(headerValue(message.headers, 'Contact') ?? '')?.uri;
  return uri && parseUri(uri)?.headers === '' ? uri : undefined;
}

/** A confirmed INVITE dialog. */
export class Dialog implements FlowWatcher {
  readonly app: Application;
  readonly state: DialogState;
  answer: Answer | undefined;
  /** Sends the ACK of a received 2xx, while that is still owed. */
  acknowledge: ((draft?: Content) => Sent) | undefined;
  /** The application's re-INVITE, until it has a final response. */
  inviting: Unanswered | undefined;
  /** The application's requests that have no final response. */
  readonly unanswered = new Set<Unanswered>();
  readonly #context: DialogTables;
  readonly #timer: Timer;
  readonly #deadline: number;
  #flow: Flow;
  #ended = false;
  #sendHeldBye: (() => void) | undefined;

  constructor(context: DialogTables, app: Application, flow: Flow, state: DialogState) {
    this.#context = context;
    this.app = app;
    this.state = state;
    this.#flow = flow;
    this.#timer = new Timer(context.timers);
    this.#deadline = context.timers.now() + EDGE_LIMITS.dialogMs;
    context.dialogsById.set(state.id, this);
    context.dialogsByKey.set(state.key, this);
    this.#use(flow);
  }

  get ended(): boolean {
    return this.#ended;
  }

  get flow(): Flow {
    return this.#flow;
  }

  /**
   * A party that has reconnected takes its dialog along, once the application says 200 to a request from there.
   * The old connection may still look open, so whatever waits on it is given up.
   */
  acceptedOn(flow: Flow, refreshesTarget: boolean): void {
    if (flow === this.#flow || this.#ended || !this.#mayMoveTo(flow, refreshesTarget)) return;
    for (const request of this.unanswered) request.transaction.abort(410);
    this.#withdrawReinvite();
    this.confirm();
    this.#use(flow);
  }

  onFlowClosed(): void {
    if (this.#flow.isWebSocket)
      this.#timer.after(EDGE_LIMITS.reconnectMs, () => this.hangUp('Connection lost'));
  }

  /** RFC 3261 §12.2.1.1. An ACK passes the sequence number of its INVITE. */
  prepare(method: string, draft: Content, cseq = ++this.state.localSeq): Prepared {
    const { state } = this;
    const flow = this.#usableFlow();
    const local = this.#context.local(flow.transport);
    const branch = randomBranch();
    const [uri, routes] = dialogRoute(state.target, state.routeSet);
    const headers: Header[] = [local.via(branch), maxForwards(draft)];
    for (const route of routes) headers.push(['Route', route]);
    headers.push(['From', state.local], ['To', state.remote]);
    headers.push(['Call-ID', state.callId], ['CSeq', `${cseq} ${method}`]);
    appendDraft(headers, draft, local, NEEDS_CONTACT.has(method) ? state.contact : undefined);
    return { request: { method, uri, headers, body: draft.body }, branch, flow };
  }

  /** The ACK of `answer` has come, or is no longer awaited. */
  confirm(): void {
    this.answer?.transaction.confirm();
    this.answer = undefined;
    if (!this.#ended) return;
    const { dialogsByKey } = this.#context;
    if (dialogsByKey.get(this.state.key) === this) dialogsByKey.delete(this.state.key);
    this.#sendHeldBye?.();
    this.#sendHeldBye = undefined;
  }

  /** Ends the dialog. A BYE must not overtake the first 2xx, so `sendBye` waits for its ACK (RFC 3261 §15). */
  end(sendBye?: () => void): void {
    if (this.#ended) return;
    this.acknowledge?.();
    this.#ended = true;
    this.#timer.clear();
    this.#flow.unwatch(this);
    this.#context.dialogsById.delete(this.state.id);
    // RFC 3261 §15.1.2.
    this.#withdrawReinvite();
    this.#sendHeldBye = sendBye;
    if (!sendBye || !this.answer?.initial || !this.#flow.open) this.confirm();
  }

  /** Ends the dialog on the edge's own account, with the reason (RFC 3326) told to the application only. */
  hangUp(reason?: string, headers: Header[] = []): void {
    if (this.#ended) return;
    const { request, branch, flow } = this.prepare('BYE', { headers, body: '' });
    this.end(() => new ClientTransaction(this.#context.clients, branch, request, flow).start());
    if (!reason) return;
    const why: Header = ['Reason', `SIP;cause=200;text="${reason}"`];
    this.app.hungUp({ ...request, headers: [...request.headers, why] }, flow, this.state.id);
  }

  /** The same, but a party that still hears is told that nobody hung up, so that it may talk on. */
  lose(reason?: string): void {
    this.hangUp(reason, [SIGNALLING_LOST]);
  }

  /**
   * Over TCP and TLS only a target refresh moves a dialog (RFC 3261 §12.2.2), and neither past its route set nor
   * off an open connection that the edge chose. Over UDP nothing does: a forged source would aim it at anyone.
   */
  #mayMoveTo(flow: Flow, refreshesTarget: boolean): boolean {
    const old = this.#flow;
    if (old.isWebSocket) return flow.isWebSocket;
    const pinned = this.state.routeSet.length > 0 || (old.dialled && old.open);
    return refreshesTarget && !pinned && flow.reliable && flow.transport === old.transport;
  }

  #withdrawReinvite(): void {
    const reinvite = this.#context.invites.get(this.state.callId);
    if (reinvite?.dialog === this) reinvite.withdraw(487);
  }

  #use(flow: Flow): void {
    this.#flow.unwatch(this);
    this.#flow = flow;
    if (this.#ended) return;
    this.#timer.after(this.#deadline - this.#context.timers.now(), () => this.hangUp('Call too long'));
    if (!flow.open) this.onFlowClosed();
    else if (flow.reliable) flow.watch(this);
  }

  #usableFlow(): Flow {
    const flow = this.#flow;
    if (flow.open) return flow;
    const [route] = this.state.routeSet;
    const uri = route ? addressUri(route) : parseUri(this.state.target);
    const replacement = replacementFlow(this.#context.network, flow, uri);
    if (replacement) this.#use(replacement);
    return replacement ?? new MissingFlow(flow.transport, flow.address, flow.port, false);
  }
}
