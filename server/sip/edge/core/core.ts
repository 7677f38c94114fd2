import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import type { Flow, Network } from '../base/flow.ts';
import type { Timers } from '../base/timers.ts';
import type { OverloadGuard } from '../load/overload-guard.ts';
import type { SipRequest, SipResponse } from '../syntax/message.ts';
import { randomBranch } from '../syntax/random.ts';
import { type Application, RefusedError, type Sent } from './application.ts';
import { composeRequest } from './compose.ts';
import { firstFlow } from './next-hop.ts';
import { OutgoingRequest } from './outgoing.ts';
import { Receiver } from './receiver.ts';
import { Routes } from './routes.ts';
import { Tables } from './tables.ts';

/** One application cannot reach what belongs to another. */
function owned<T extends { app: Application }>(table: Map<string, T>, id: string, app: Application) {
  const entry = table.get(id);
  return entry?.app === app ? entry : undefined;
}

/**
 * The SIP engine, with no socket or clock of its own. Methods that send return the message as it was sent and
 * tell the application nothing meanwhile about that transaction, so an echo always precedes its responses.
 * They throw `RefusedError` or `SipSyntaxError` when nothing was sent.
 */
export class Core {
  readonly routes = new Routes();
  readonly #context: Tables;
  readonly #receiver: Receiver;

  constructor(network: Network, timers: Timers, guard?: OverloadGuard) {
    this.#context = new Tables(network, timers);
    this.#receiver = new Receiver(this.#context, this.routes, guard);
  }

  stats(): { transactions: number; dialogs: number } {
    const { servers, clients, dialogsById } = this.#context;
    return { transactions: servers.table.size + clients.table.size, dialogs: dialogsById.size };
  }

  receive(bytes: Buffer, flow: Flow): void {
    this.#receiver.receive(bytes, flow);
  }

  respond(app: Application, transactionId: string, draft: SipResponse): Sent {
    const incoming = owned(this.#context.incoming, transactionId, app);
    if (!incoming) throw new RefusedError('unknown-transaction');
    return incoming.respond(draft);
  }

  /** The application's final response could not be sent, and drachtio-srf allows it no second one. */
  failRequest(app: Application, transactionId: string): void {
    owned(this.#context.incoming, transactionId, app)?.reject(500);
  }

  dropDialog(app: Application, dialogId: string): void {
    owned(this.#context.dialogsById, dialogId, app)?.hangUp();
  }

  request(app: Application, draft: SipRequest, nextHop: string): Sent {
    if (draft.method === 'ACK') throw new RefusedError('nothing-to-acknowledge');
    const context = this.#context;
    const flow = firstFlow(context.network, draft, nextHop, context.timers.now());
    const branch = randomBranch();
    const request = composeRequest(draft, context.local(flow.transport), branch);
    const outgoing = new OutgoingRequest(context, app, { request, branch, flow });
    const invite = draft.method === 'INVITE';
    const full = invite && context.dialogsById.size >= EDGE_LIMITS.dialogs;
    return this.#start(outgoing, { full, hurried: invite && !flow.dialled });
  }

  requestInDialog(app: Application, dialogId: string, draft: SipRequest): Sent {
    const { method } = draft;
    const dialog = owned(this.#context.dialogsById, dialogId, app);
    if (method === 'ACK') {
      if (!dialog?.acknowledge) throw new RefusedError('nothing-to-acknowledge');
      return dialog.acknowledge(draft);
    }
    if (!dialog) throw new RefusedError('unknown-dialog');

    const outgoing = new OutgoingRequest(this.#context, app, dialog.prepare(method, draft), dialog);
    if (method === 'BYE') {
      dialog.end(() => outgoing.transaction.start());
      return outgoing.echo();
    }
    // RFC 3261 §14.1: one INVITE at a time, whichever side sent it.
    const answering = dialog.answer || this.#context.invites.get(dialog.state.callId)?.dialog === dialog;
    if (method === 'INVITE' && (dialog.inviting !== outgoing || dialog.acknowledge || answering)) {
      outgoing.transaction.abort(491);
      return outgoing.echo();
    }
    return this.#start(outgoing);
  }

  cancel(app: Application, transactionId: string, draft: SipRequest): Sent {
    const outgoing = owned(this.#context.outgoing, transactionId, app);
    if (!outgoing) throw new RefusedError('unknown-transaction');
    return outgoing.cancel(draft);
  }

  /** Ends all that belongs to an application which has gone. */
  detach(app: Application): void {
    const { incoming, outgoing, dialogsById } = this.#context;
    this.routes.removeAll(app);
    for (const request of incoming.values()) if (request.app === app) request.reject(503);
    for (const request of outgoing.values()) if (request.app === app) request.abandon();
    for (const dialog of dialogsById.values()) if (dialog.app === app) dialog.lose();
  }

  #start(outgoing: OutgoingRequest, { full = false, hurried = false } = {}): Sent {
    if (full || this.#context.clients.table.size >= EDGE_LIMITS.transactions) outgoing.transaction.abort(503);
    else outgoing.transaction.start(hurried);
    return outgoing.echo();
  }
}
