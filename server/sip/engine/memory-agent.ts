/**
 * drachtio-srf's control channel to an edge in the same process. The library's own agent writes each message as text
 * to a socket, and parses each answer. This one takes its place, and hands the same messages over as they are.
 */
import type { EventEmitter } from 'node:events';
import Srf from 'drachtio-srf';
import {
  type Application,
  type Core,
  draftContent,
  draftRequest,
  type Flow,
  RefusedError,
  type Sent,
  type SipMessage,
  SipSyntaxError,
} from '../edge/index.ts';
import type { Headers } from '../protocol/engine.ts';
import { SrfMessage } from './srf-message.ts';

/** The library's `Request` and `Response`. */
interface Wrapper extends EventEmitter {
  msg: SrfMessage;
  agent: MemoryAgent;
  source: 'network' | 'application';
  source_address: string;
  source_port: number;
  protocol: string;
  stackTxnId: string;
  stackDialogId: string;
  /** The setter of `req` would copy four headers, which the edge ignores. */
  _req: Wrapper;
  send: unknown;
}

const { SipRequest, SipResponse } = Srf as unknown as {
  SipRequest: new () => Wrapper;
  SipResponse: new (agent: MemoryAgent) => Wrapper;
};

/** The library's middleware. */
export interface SrfApp {
  (request: Wrapper, response: Wrapper): void;
  routedMethods: Record<string, true>;
}

interface Options {
  headers?: Headers;
  body?: string;
}

interface RequestOptions extends Options {
  method: string;
  uri?: string;
  proxy?: string;
  stackTxnId?: string;
  stackDialogId?: string;
}

type Callback<T> = (error: Error | null, value?: T) => void;
type Peer = Pick<Flow, 'transport' | 'address' | 'port'>;

const ignore = () => {};
/**
 * Steps that share their writes to the sockets. Promises settle only between batches, and an authentication counts as
 * failed until it has. So this is well under `FAILED_DIGEST_LIMITS.source`, or an honest burst would be refused.
 */
const BATCH = 16;

export class MemoryAgent implements Application {
  /** Each turn of the event loop runs all that waits. */
  readonly congested = false;
  readonly #core: Core;
  readonly #app: SrfApp;
  readonly #onBug: (error: unknown) => void;
  /** Both are by transaction, until its final response. */
  readonly #receivedInvites = new Map<string, Wrapper>();
  readonly #sentRequests = new Map<string, Wrapper>();
  /** The last of what the library is yet to hear, in order. */
  #batch: (() => void)[] = [];
  #closed = false;

  constructor(core: Core, app: SrfApp, onBug: (error: unknown) => void) {
    this.#core = core;
    this.#app = app;
    this.#onBug = onBug;
    for (const method of Object.keys(app.routedMethods)) core.routes.add(method.toUpperCase(), this);
  }

  /** Ends every call. The library hears nothing more. */
  close(): void {
    this.#closed = true;
    this.#core.detach(this);
  }

  offer(request: SipMessage, source: Flow, transactionId: string): void {
    this.deliver(request, source, transactionId, '');
  }

  deliver(message: SipMessage, source: Peer, transactionId: string, dialogId: string): void {
    if ('status' in message) this.#later(() => this.#onResponse(message, source, transactionId, dialogId));
    else if (message.method === 'CANCEL') this.#later(() => this.#onCancel(message, transactionId));
    // The library reads an ACK only for its answer, and the application refuses an INVITE without an offer.
    else if (message.method !== 'ACK')
      this.#later(() => this.#onRequest(message, source, transactionId, dialogId, 'network'));
  }

  failed(response: SipMessage, { transport }: Flow, transactionId: string, dialogId: string): void {
    this.deliver(response, { transport, address: '', port: 0 }, transactionId, dialogId);
  }

  hungUp(bye: SipMessage, flow: Flow, dialogId: string): void {
    this.#later(() => this.#onRequest(bye, flow, '', dialogId, 'application'));
  }

  /** Called by the library. `callback` gets the request as it was sent, before any response to it. */
  request(options: RequestOptions, callback: Callback<Wrapper> = ignore): void {
    const { method, uri = 'sip:placeholder', proxy = '', stackTxnId = '', stackDialogId = '' } = options;
    const sent = this.#attempt(callback, () => {
      const draft = draftRequest(method, uri, options);
      if (method === 'CANCEL') return this.#core.cancel(this, stackTxnId, draft);
      if (stackDialogId) return this.#core.requestInDialog(this, stackDialogId, draft);
      return this.#core.request(this, draft, proxy);
    });
    // The library forgets its dialog even if the BYE is refused.
    if (!sent && method === 'BYE') this.#core.dropDialog(this, stackDialogId);
    if (!sent || method === 'CANCEL' || method === 'ACK') return;
    const request = this.#wrap(new SipRequest(), sent.message, sent.flow, sent.transactionId, '');
    request.source = 'application';
    this.#sentRequests.set(sent.transactionId, request);
    this.#later(() => callback(null, request));
  }

  /** Called by the library. `callback` runs once the response has left the process. */
  sendResponse(response: Wrapper, options: Options, callback?: Callback<SrfMessage>): void {
    const { status = 0, reason = '' } = response.msg;
    const { stackTxnId } = response._req;
    const sent = this.#attempt(callback ?? ignore, () =>
      this.#core.respond(this, stackTxnId, { status, reason, ...draftContent(options) }),
    );
    if (status >= 200) this.#receivedInvites.delete(stackTxnId);
    if (status >= 200 && !sent) this.#core.failRequest(this, stackTxnId);
    if (!sent || !callback) return;
    response.stackDialogId = sent.dialogId;
    this.#later(() => callback(null, new SrfMessage(sent.message)));
  }

  #onRequest(
    message: SipMessage,
    flow: Peer,
    transactionId: string,
    dialogId: string,
    source: Wrapper['source'],
  ): void {
    const request = this.#wrap(new SipRequest(), message, flow, transactionId, dialogId);
    const response = new SipResponse(this);
    request.source = source;
    response._req = request;
    if (source === 'application') response.send = ignore;
    else if (request.msg.method === 'INVITE') this.#receivedInvites.set(transactionId, request);
    this.#app(request, response);
  }

  #onCancel(cancel: SipMessage, transactionId: string): void {
    const invite = this.#receivedInvites.get(transactionId);
    this.#receivedInvites.delete(transactionId);
    invite?.emit('cancel', new SrfMessage(cancel));
  }

  #onResponse(
    message: SipMessage & { status: number },
    source: Peer,
    transactionId: string,
    dialogId: string,
  ) {
    const request = this.#sentRequests.get(transactionId);
    if (!request) return;
    const { status } = message;
    if (status >= 200) this.#sentRequests.delete(transactionId);
    const response = this.#wrap(new SipResponse(this), message, source, transactionId, dialogId);
    // The edge acknowledges a failure by itself, and does not support PRACK.
    const acknowledge =
      status === 200 ? () => this.request({ method: 'ACK', stackDialogId: dialogId }) : ignore;
    request.emit('response', response, acknowledge);
  }

  #wrap(wrapper: Wrapper, message: SipMessage, peer: Peer, transactionId: string, dialogId: string): Wrapper {
    wrapper.msg = new SrfMessage(message);
    wrapper.agent = this;
    wrapper.source = 'network';
    wrapper.source_address = peer.address;
    wrapper.source_port = peer.port;
    wrapper.protocol = peer.transport;
    wrapper.stackTxnId = transactionId;
    wrapper.stackDialogId = dialogId;
    return wrapper;
  }

  /** If nothing was sent, `onError` is told later. */
  #attempt(onError: (error: Error) => void, send: () => Sent): Sent | undefined {
    try {
      return this.#closed ? undefined : send();
    } catch (error) {
      const refused = error instanceof RefusedError || error instanceof SipSyntaxError;
      if (!refused) this.#onBug(error);
      this.#later(() => onError(new Error(refused ? error.message : 'internal error')));
      return undefined;
    }
  }

  /** By then the edge has returned, which must not be called back, and its sockets have written what it sent. */
  #later(step: () => void): void {
    if (this.#batch.length === BATCH) this.#batch = [];
    if (this.#batch.push(step) === 1) setImmediate(this.#run, this.#batch);
  }

  readonly #run = (steps: (() => void)[]): void => {
    if (steps === this.#batch) this.#batch = [];
    for (const step of steps) {
      try {
        if (!this.#closed) step();
      } catch (error) {
        this.#onBug(error);
      }
    }
  };
}
