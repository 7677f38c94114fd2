import { randomInt } from 'node:crypto';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import type { Flow } from '../base/flow.ts';
import type { OverloadGuard } from '../load/overload-guard.ts';
import { looseResponse, type OwnStatus, ownResponse, stampVia } from '../syntax/build.ts';
import { SipSyntaxError } from '../syntax/errors.ts';
import { type Header, messageText } from '../syntax/message.ts';
import { type ParsedMessage, type ParsedRequest, parseMessage } from '../syntax/parse.ts';
import { randomToken } from '../syntax/random.ts';
import { ServerTransaction } from '../transaction/server.ts';
import { type Dialog, dialogKey } from './dialog.ts';
import { type Arrival, IncomingRequest } from './incoming.ts';
import type { Routes } from './routes.ts';
import type { Tables } from './tables.ts';
import { isDeliverable, statusForInvalid, tidy } from './validation.ts';

const ACK = [...Buffer.from('ACK ')];
/** These mean nothing outside a dialog. */
const DIALOG_ONLY = new Set(['BYE', 'INFO', 'PRACK', 'UPDATE']);
/** What a dialog of drachtio-srf handles. */
const IN_DIALOG = new Set('INVITE BYE INFO UPDATE OPTIONS MESSAGE REFER NOTIFY SUBSCRIBE PUBLISH'.split(' '));
/** RFC 3261 §14.2. */
const MAX_RETRY_AFTER_SECONDS = 10;
/** RFC 3261 §21.5.4. */
const RETRY_SOON: Header = ['Retry-After', `${EDGE_LIMITS.retryAfterSeconds}`];

/** RFC 3261 §17.2.3, with the fields that also tell apart the requests of RFC 2543, which have no branch. */
function identity({ via, callId, fromTag, cseq }: ParsedRequest): string {
  return `${via.branch} ${via.host} ${via.port} ${callId} ${fromTag} ${cseq}`;
}

/**
 * The source is part of the key, so that a copy sent from elsewhere never draws another's response. `join` copies
 * its parts, where a template would keep the whole request that they were cut from in memory for 32 s.
 */
function transactionKey(request: ParsedRequest, flow: Flow, method: string): string {
  return [flow.key, identity(request), method].join(' ');
}

/** RFC 3261 §10.2: a REGISTER is in no dialog, though a phone may repeat the tag of its challenge. */
const namesDialog = ({ method, toTag }: ParsedRequest): boolean => toTag !== '' && method !== 'REGISTER';

/** Takes each message from the network to its transaction, dialog or application, or answers it itself. */
export class Receiver {
  readonly #context: Tables;
  readonly #routes: Routes;
  readonly #guard: OverloadGuard | undefined;
  /** On every stateless reply, so the same for each copy of a request (RFC 3261 §8.2.7). */
  readonly #statelessTag = randomToken();
  #second = 0;
  #statelessReplies = 0;

  constructor(context: Tables, routes: Routes, guard: OverloadGuard | undefined) {
    this.#context = context;
    this.#routes = routes;
    this.#guard = guard;
  }

  receive(bytes: Buffer, flow: Flow): void {
    // The ACK of a refusal is known by its tag. In overload, parsing it would cost as much as the refusal did.
    if (ACK.every((byte, index) => bytes[index] === byte) && bytes.includes(this.#statelessTag)) return;
    let message: ParsedMessage;
    try {
      message = parseMessage(bytes);
    } catch (error) {
      if (!(error instanceof SipSyntaxError)) throw error;
      if (error.answerable) this.#replyStatelessly(error.answerable, error.status, flow);
      return;
    }
    tidy(message);
    if ('status' in message) this.#context.clients.receive(message, flow);
    else this.#request(message, flow, bytes.length);
  }

  #request(request: ParsedRequest, flow: Flow, bytes: number): void {
    const { servers } = this.#context;
    const { method } = request;
    const key = transactionKey(request, flow, method === 'ACK' ? 'INVITE' : method);
    const known = servers.table.get(key);
    stampVia(request.headers, request.via, flow.address, flow.port);
    if (method === 'ACK') {
      if (!known?.receiveAck()) this.#ack(request, flow);
    } else if (known) known.receiveDuplicate();
    else if (!servers.hasRoomFor(flow) && !this.#endsCall(request)) {
      this.#replyStatelessly(request.headers, 503, flow);
    } else if (!this.#turnsAway(request, flow)) {
      const transaction = new ServerTransaction(servers, key, flow, method === 'INVITE', bytes);
      const arrival = { request, flow, transaction };
      // Stays 500 if a bug of ours throws, so that even then the transaction ends.
      let status: OwnStatus | undefined = 500;
      try {
        status = this.#dispatch(arrival);
      } finally {
        if (status) reply(arrival, status);
      }
    }
  }

  /** Before a request costs a transaction. What belongs to a call always goes on. */
  #turnsAway(request: ParsedRequest, flow: Flow): boolean {
    const guard = this.#guard;
    if (!guard) return false;
    if (namesDialog(request) || request.method === 'CANCEL') {
      return !(
        this.#dialogOf(request) ||
        this.#context.invites.has(request.callId) ||
        guard.admitsStray(flow)
      );
    }
    if (guard.admits(request, flow)) return false;
    this.#replyStatelessly(request.headers, 503, flow, RETRY_SOON);
    return true;
  }

  /** Returns a status if the edge has to answer. */
  #dispatch(arrival: Arrival): OwnStatus | undefined {
    const { request } = arrival;
    const refusal = statusForInvalid(request);
    if (refusal) return refusal;
    if (request.method === 'CANCEL') return this.#cancel(arrival);
    if (!namesDialog(request)) return this.#outsideDialog(arrival);
    const dialog = this.#dialogOf(request);
    return dialog && !dialog.ended ? this.#insideDialog(arrival, dialog) : this.#earlyDialog(arrival);
  }

  #earlyDialog(arrival: Arrival): OwnStatus | undefined {
    const { method, callId, fromTag, toTag } = arrival.request;
    const invite = this.#context.invites.get(callId);
    const fromCaller = invite?.request.fromTag === fromTag && invite.newTag === toTag;
    const early = fromCaller || this.#context.calling.has(dialogKey(callId, toTag, ''));
    // RFC 3261 §14.2 and RFC 3311 §5.2. A 481 would end the call (§12.2.1.2), except to PRACK (RFC 3262 §3).
    if (method !== 'BYE') return early && method !== 'PRACK' ? 500 : 481;
    // RFC 3261 §15: only a caller may end an early dialog with BYE.
    if (!fromCaller) return 481;
    reply(arrival, 200);
    invite.withdraw(487);
    return undefined;
  }

  #outsideDialog(arrival: Arrival): OwnStatus | undefined {
    const { method, callId } = arrival.request;
    const { invites, dialogsById } = this.#context;
    if (DIALOG_ONLY.has(method)) return 481;
    const app = this.#routes.pick(method);
    // RFC 3261 §21.5.2.
    if (!app) return IN_DIALOG.has(method) || method === 'REGISTER' ? 503 : 501;
    // RFC 3261 §8.2.2.2, widened because drachtio-srf finds the INVITE of a CANCEL by Call-ID alone.
    if (method === 'INVITE' && invites.has(callId)) return 482;
    if (method === 'INVITE' && dialogsById.size + invites.size >= EDGE_LIMITS.dialogs) return 503;
    new IncomingRequest(this.#context, app, arrival).start();
    return undefined;
  }

  /** RFC 3261 §12.2.2 and §14.2. */
  #insideDialog(arrival: Arrival, dialog: Dialog): OwnStatus | undefined {
    const { method, cseq, callId } = arrival.request;
    if (cseq <= dialog.state.remoteSeq) return 500;
    dialog.state.remoteSeq = cseq;
    if (!IN_DIALOG.has(method)) return 501;
    if (method === 'INVITE' && (dialog.inviting || dialog.acknowledge || dialog.answer?.offers)) return 491;
    const reinviting = this.#context.invites.has(callId);
    if (method === 'INVITE' && reinviting) return 500;
    // RFC 5407 §3.1.4: its sender has the last 2xx, whose ACK is lost or late.
    if (method === 'INVITE') dialog.confirm();
    // drachtio-srf hands an UPDATE to any unanswered request with its Call-ID, where nothing listens.
    if (method === 'UPDATE' && (reinviting || dialog.unanswered.size > 0)) return dialog.inviting ? 491 : 500;
    if (method === 'BYE') dialog.end();
    new IncomingRequest(this.#context, dialog.app, arrival, dialog).start();
    return undefined;
  }

  /** RFC 3261 §9.2. */
  #cancel(arrival: Arrival): OwnStatus | undefined {
    const { request, flow } = arrival;
    const invite = this.#context.invites.get(request.callId);
    if (!invite || identity(invite.request) !== identity(request)) {
      return this.#context.servers.table.has(transactionKey(request, flow, 'INVITE')) ? 200 : 481;
    }
    reply(arrival, 200, invite.newTag);
    invite.withdraw(487, request);
    return undefined;
  }

  /** RFC 3261 §13.3.1.4. */
  #ack(request: ParsedRequest, flow: Flow): void {
    const dialog = this.#dialogOf(request);
    const answer = dialog?.answer;
    if (!dialog || answer?.cseq !== request.cseq || !isDeliverable(request)) return;
    dialog.confirm();
    if (!dialog.ended) dialog.app.deliver(request, flow, answer.transactionId, dialog.state.id);
  }

  #dialogOf({ callId, toTag, fromTag }: ParsedRequest): Dialog | undefined {
    return this.#context.dialogsByKey.get(dialogKey(callId, toTag, fromTag));
  }

  #endsCall(request: ParsedRequest): boolean {
    const dialog = request.method === 'BYE' ? this.#dialogOf(request) : undefined;
    return !!dialog && !dialog.ended && request.cseq > dialog.state.remoteSeq && !statusForInvalid(request);
  }

  /** RFC 3261 §8.2.7. */
  #replyStatelessly(headers: readonly Header[], status: OwnStatus, flow: Flow, ...more: Header[]): void {
    const second = Math.floor(this.#context.timers.now() / 1000);
    if (second !== this.#second) this.#statelessReplies = 0;
    this.#second = second;
    if (!flow.reliable && this.#statelessReplies >= EDGE_LIMITS.statelessRepliesPerSecond) return;
    const response = looseResponse(headers, status, this.#statelessTag);
    if (!response) return;
    if (!flow.reliable) this.#statelessReplies++;
    response.headers.push(...more);
    flow.send(messageText(response));
  }
}

function reply({ request, transaction }: Arrival, status: OwnStatus, tag = randomToken()): void {
  const response = ownResponse(request.headers, status, request.toTag ? '' : tag);
  if (status === 500) response.headers.push(['Retry-After', `${randomInt(MAX_RETRY_AFTER_SECONDS + 1)}`]);
  // RFC 3261 §21.4.13.
  if (status === 415) response.headers.push(['Accept', 'application/sdp']);
  transaction.respond(status, messageText(response));
}
