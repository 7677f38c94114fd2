import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import type { Flow } from '../base/flow.ts';
import { looseResponse, type OwnStatus, siblingRequest } from '../syntax/build.ts';
import { type Content, headerValue, headerValues, messageText } from '../syntax/message.ts';
import { type Coordinates, type ParsedResponse, readCoordinates } from '../syntax/parse.ts';
import { randomToken } from '../syntax/random.ts';
import { ClientTransaction, type ClientUser } from '../transaction/client.ts';
import { type Application, dialogIdOf, RefusedError, type Sent } from './application.ts';
import { appendDraft } from './compose.ts';
import type { DialogTables } from './dialog.ts';
import { Dialog, dialogKey, type Prepared, remoteTarget } from './dialog.ts';
import { isDeliverable } from './validation.ts';

const NO_CONTENT: Content = { headers: [], body: '' };

/** One 2xx to an INVITE, and its ACK once that has been sent. */
interface Acceptance {
  toTag: string;
  dialog: Dialog;
  ack?: string;
}

interface Tables extends DialogTables {
  outgoing: Map<string, OutgoingRequest>;
  calling: Set<string>;
}

/** A request that the application sends: the UAC of RFC 3261 §8.1 and §13.2.2. */
export class OutgoingRequest implements ClientUser {
  readonly app: Application;
  readonly transaction: ClientTransaction;
  readonly #id: string;
  readonly #context: Tables;
  readonly #prepared: Prepared;
  readonly #coordinates: Omit<Coordinates, 'via' | 'toTag'>;
  readonly #dialog: Dialog | undefined;
  readonly #acceptances: Acceptance[] = [];
  /** Whether the application has had its final response, or has gone. */
  #settled = false;

  /** @throws {SipSyntaxError} if the application's headers are malformed. */
  constructor(context: Tables, app: Application, prepared: Prepared, dialog?: Dialog) {
    const { request, branch, flow } = prepared;
    // In a dialog the edge has written these headers itself.
    this.#coordinates = dialog
      ? {
          callId: dialog.state.callId,
          fromTag: dialog.state.localTag,
          cseq: dialog.state.localSeq,
          method: request.method,
        }
      : readCoordinates(request.headers);
    this.#context = context;
    this.app = app;
    this.#prepared = prepared;
    this.#dialog = dialog;
    this.#id = context.nextId();
    this.transaction = new ClientTransaction(context.clients, branch, request, flow, this);
    context.outgoing.set(this.#id, this);
    dialog?.unanswered.add(this);
    if (dialog && this.#invite) dialog.inviting ??= this;
    else if (this.#invite) context.calling.add(this.#earlyKey);
  }

  get #earlyKey(): string {
    return dialogKey(this.#coordinates.callId, this.#coordinates.fromTag, '');
  }

  get #invite(): boolean {
    return this.#coordinates.method === 'INVITE';
  }

  echo(request = this.#prepared.request): Sent {
    const { flow } = this.#prepared;
    return { message: request, flow, transactionId: this.#id, dialogId: '' };
  }

  cancel(draft: Content): Sent {
    const { request, flow } = this.#prepared;
    const cancel = siblingRequest(request, 'CANCEL');
    appendDraft(cancel.headers, draft, this.#context.local(flow.transport));
    if (!this.transaction.cancel(cancel)) throw new RefusedError('unknown-transaction');
    return this.echo(cancel);
  }

  /** The application has gone. */
  abandon(): void {
    this.#settle();
    this.transaction.cancel();
  }

  onResponse(response: ParsedResponse, source: Flow): void {
    const { callId, fromTag, cseq } = this.#coordinates;
    const { status } = response;
    // The branch matched, but drachtio-srf builds its dialog from these headers.
    const sound = response.callId === callId && response.fromTag === fromTag && response.cseq === cseq;
    const usable = sound && isDeliverable(response);
    if (this.#invite && status >= 200 && status < 300) this.#onAccepted(response, source, usable);
    else if (status < 200) {
      if (usable && !this.#settled)
        this.app.deliver(response, source, this.#id, this.#dialogId(response.toTag));
    } else if (!usable) this.onFailure(502);
    else if (this.#settle()) {
      this.app.deliver(response, source, this.#id, this.#dialogId(response.toTag));
      this.#endDialogAfter(status);
    }
  }

  onFailure(cause: OwnStatus): void {
    if (!this.#settle()) return;
    // A WebSocket that is silent may be about to be replaced, and 408 would end the dialog before that.
    const status = cause === 408 && this.#dialog && this.#prepared.flow.isWebSocket ? 410 : cause;
    const tag = randomToken();
    const response = looseResponse(this.#prepared.request.headers, status, tag);
    if (response) this.app.failed(response, this.#prepared.flow, this.#id, this.#dialogId(tag));
    this.#endDialogAfter(status);
  }

  /** RFC 3261 §13.3.1.4: by now the other side has given up waiting for an ACK. */
  onTerminated(): void {
    for (const { dialog, ack } of this.#acceptances) if (!ack) dialog.hangUp('ACK timeout');
  }

  /** RFC 3261 §12.2.1.2. */
  #endDialogAfter(status: number): void {
    if (status === 408 || status === 481) this.#dialog?.lose('Peer has gone');
  }

  #dialogId(toTag: string): string {
    return this.#dialog?.state.id ?? (this.#invite ? dialogIdOf(this.#id, toTag) : '');
  }

  /** Returns true the first time. */
  #settle(): boolean {
    if (this.#settled) return false;
    this.#settled = true;
    this.#context.outgoing.delete(this.#id);
    if (this.#invite && !this.#dialog) this.#context.calling.delete(this.#earlyKey);
    this.#dialog?.unanswered.delete(this);
    if (this.#dialog?.inviting === this) this.#dialog.inviting = undefined;
    return true;
  }

  /** A browser repeats its 2xx over the socket that it has moved to, and hangs up if no ACK follows. */
  onStray(response: ParsedResponse, source: Flow): void {
    const known = this.#acceptanceOf(response);
    if (known?.ack && known.dialog.flow === source) source.send(known.ack);
  }

  #acceptanceOf({ toTag }: ParsedResponse): Acceptance | undefined {
    return this.#acceptances.find((earlier) => this.#dialog || earlier.toTag === toTag);
  }

  /** RFC 3261 §13.2.2.4: every 2xx is acknowledged, and a dialog that nobody wants is then ended. */
  #onAccepted(response: ParsedResponse, source: Flow, usable: boolean): void {
    const { toTag } = response;
    const known = this.#acceptanceOf(response);
    if (known?.ack) known.dialog.flow.send(known.ack);
    if (known || this.#acceptances.length >= EDGE_LIMITS.forksPerInvite) return;

    const target = remoteTarget(response);
    const dialog = this.#dialog ?? this.#createDialog(response);
    dialog.state.target = target ?? dialog.state.target;
    const acceptance: Acceptance = { toTag, dialog };
    this.#acceptances.push(acceptance);
    dialog.acknowledge = this.#acknowledger(acceptance);

    if (!usable || !(target || this.#dialog)) this.onFailure(502);
    if (this.#settle()) {
      // RFC 3261 §8.1.3.2. drachtio-srf would acknowledge any other 2xx and then forget its dialog.
      response.status = 200;
      this.app.deliver(response, source, this.#id, dialog.state.id);
      if (dialog.ended) dialog.acknowledge();
    } else {
      dialog.acknowledge();
      if (!this.#dialog) dialog.hangUp();
    }
    // The transaction lasts another 32 s, and a further dialog needs no more of the INVITE than this.
    const { request } = this.#prepared;
    request.headers = request.headers.filter(([name]) => name === 'From' || name === 'Contact');
    request.body = '';
  }

  #acknowledger(acceptance: Acceptance): (draft?: Content) => Sent {
    return (draft = NO_CONTENT) => {
      const { dialog } = acceptance;
      const { request, flow } = dialog.prepare('ACK', draft, this.#coordinates.cseq);
      dialog.acknowledge = undefined;
      acceptance.ack = messageText(request);
      flow.send(acceptance.ack);
      return { message: request, flow, transactionId: this.#context.nextId(), dialogId: '' };
    };
  }

  /** RFC 3261 §12.1.2. */
  #createDialog(response: ParsedResponse): Dialog {
    const { request, flow } = this.#prepared;
    const { callId, fromTag, cseq } = this.#coordinates;
    return new Dialog(this.#context, this.app, flow, {
      id: this.#dialogId(response.toTag),
      key: dialogKey(callId, fromTag, response.toTag),
      callId,
      local: headerValue(request.headers, 'From') ?? '',
      remote: headerValue(response.headers, 'To') ?? '',
      localTag: fromTag,
      localSeq: cseq,
      remoteSeq: -1,
      contact: headerValue(request.headers, 'Contact') ?? '',
      target: request.uri,
      routeSet: headerValues(response.headers, 'Record-Route').reverse(),
    });
  }
}
