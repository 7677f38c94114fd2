import { createHash, timingSafeEqual } from 'node:crypto';
import { type Flow, flowKey, type Network } from '../base/flow.ts';
import { type Application, RefusedError, type Sent } from '../core/application.ts';
import type { Core } from '../core/core.ts';
import { SipSyntaxError } from '../syntax/errors.ts';
import { hostPort } from '../syntax/grammar.ts';
import { isResponse, messageText, type SipMessage } from '../syntax/message.ts';
import { parseDraft } from './draft.ts';

/** The drachtio-server whose protocol this is. drachtio-srf pings only v0.8.2 and later. */
const VERSION = 'v0.9.10';
const FINAL_RESPONSE = /^SIP\/2\.0 [2-6]/;

/** The connection under a session. */
export interface Link {
  readonly congested: boolean;
  send(payload: string): void;
  /** Closes after what has been sent. */
  end(): void;
}

export interface SessionOptions {
  core: Core;
  network: Network;
  secret: string;
  onBug(error: unknown): void;
}

const sha256 = (text: string) => createHash('sha256').update(text).digest();

let stampedAt = 0;
let stamp = '';

/** HH:MM:SS.micros in UTC. */
function timeOfDay(): string {
  const now = Date.now();
  if (now !== stampedAt) stamp = `${new Date(now).toISOString().slice(11, 23)}000`;
  stampedAt = now;
  return stamp;
}

/** The six fields that describe a message: origin, size, transport, address, port and time. */
function envelope(origin: 'network' | 'application', text: string, peer: string): string {
  return `${origin}|${Buffer.byteLength(text)}|${peer}|${timeOfDay()}`;
}

/** One application's side of drachtio's control protocol. No field holds text that came from the network. */
export class Session implements Application {
  readonly #options: SessionOptions;
  readonly #link: Link;
  #state: 'new' | 'authenticated' | 'closed' = 'new';
  #frames = 0;

  constructor(options: SessionOptions, link: Link) {
    this.#options = options;
    this.#link = link;
  }

  get authenticated(): boolean {
    return this.#state === 'authenticated';
  }

  get congested(): boolean {
    return this.#link.congested;
  }

  receive(payload: string): void {
    if (this.#state === 'closed') return;
    const lineEnd = payload.indexOf('\r\n');
    const [id = '', kind, ...fields] = (lineEnd < 0 ? payload : payload.slice(0, lineEnd)).split('|');
    let result: string;
    try {
      if (this.authenticated)
        result = this.#ringAsOrdered(kind, fields, lineEnd < 0 ? '' : payload.slice(lineEnd + 2));
      else result = this.#authenticate(kind, fields);
    } catch (error) {
      const refused = error instanceof RefusedError || error instanceof SipSyntaxError;
      if (!refused) this.#options.onBug(error);
      result = `NOK|${refused ? error.message : 'internal error'}`;
    }
    this.#send(`response|${id}|${result}`);
    if (this.authenticated) return;
    this.close();
    this.#link.end();
  }

  close(): void {
    const { authenticated } = this;
    this.#state = 'closed';
    if (authenticated) this.#options.core.detach(this);
  }

  offer(request: SipMessage, source: Flow, transactionId: string): void {
    const { advertisedHost, ports } = this.#options.network;
    this.#sip('network', request, source, `${transactionId}||${advertisedHost}|${ports[source.transport]}`);
  }

  deliver(message: SipMessage, source: Flow, transactionId: string, dialogId: string): void {
    this.#sip('network', message, source, `${transactionId}|${dialogId}`);
  }

  failed(response: SipMessage, flow: Flow, transactionId: string, dialogId: string): void {
    const fields = envelope('network', '', flowKey(flow.transport, '', 0));
    this.#send(`sip|${fields}|${transactionId}|${dialogId}|\r\n${messageText(response)}`);
  }

  hungUp(bye: SipMessage, flow: Flow, dialogId: string): void {
    this.#sip('application', bye, flow, `unsolicited|${dialogId}`);
  }

  #sip(origin: 'network' | 'application', message: SipMessage, flow: Flow, ids: string): void {
    const text = messageText(message);
    this.#send(`sip|${envelope(origin, text, flow.key)}|${ids}|\r\n${text}`);
  }

  #send(payload: string): void {
    if (this.#state !== 'closed') this.#link.send(`${this.#frames++}|${payload}`);
  }

  #authenticate(kind: string | undefined, fields: string[]): string {
    const { secret, network } = this.#options;
    // The last field holds the tags. Nothing is escaped, so a secret with `|` spans several.
    const given = (fields.length > 1 ? fields.slice(0, -1) : fields).join('|');
    if (kind !== 'authenticate' || !timingSafeEqual(sha256(given), sha256(secret)))
      return 'NO|not authenticated';
    this.#state = 'authenticated';
    const listeners = Object.entries(network.ports)
      .map(([transport, port]) => `${transport}/${hostPort(network.advertisedHost, port)}`)
      .join(',');
    return `OK|${listeners}|${VERSION}|${listeners}`;
  }

  #ringAsOrdered(kind: string | undefined, fields: string[], text: string): string {
    const { routes } = this.#options.core;
    const [first = '', dialogId = '', nextHop = ''] = fields;
    switch (kind) {
      case 'sip':
        return this.#sendSip(first, dialogId, nextHop, text);
      case 'route':
        routes.add(first.toUpperCase(), this);
        return 'OK';
      case 'remove_route':
        routes.remove(first.toUpperCase(), this);
        return 'OK';
      case 'ping':
        return 'OK|pong';
      default:
        throw new RefusedError('unsupported');
    }
  }

  #sendSip(transactionId: string, dialogId: string, nextHop: string, text: string): string {
    const { core } = this.#options;
    try {
      const draft = parseDraft(text);
      if (isResponse(draft)) {
        const sent = core.respond(this, transactionId, draft);
        return echo(sent, `|${sent.dialogId}|`);
      }
      if (draft.method === 'CANCEL') return echo(core.cancel(this, transactionId, draft));
      return echo(
        dialogId ? core.requestInDialog(this, dialogId, draft) : core.request(this, draft, nextHop),
      );
    } catch (error) {
      if (FINAL_RESPONSE.test(text)) core.failRequest(this, transactionId);
      // drachtio-srf forgets its dialog even if the BYE is refused.
      if (text.startsWith('BYE ')) core.dropDialog(this, dialogId);
      throw error;
    }
  }
}

function echo({ message, flow, transactionId }: Sent, dialogFields = ''): string {
  const text = messageText(message);
  return `OK|${envelope('application', text, flow.key)}|${transactionId}${dialogFields}|Msg sent:|\r\n${text}`;
}
