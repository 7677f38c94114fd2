import {
  CLAIM_HEADER,
  isSignallingLost,
  OWNER_HEADER,
  readClaim,
  SIGNALLING_LOST,
} from '../../../shared/sip/dialog-owner.ts';
import type { Dialog, Handler, Headers, Reply, Request, Response } from '../../sip/protocol/engine.ts';
import { DIALOG_GONE, NO_FLOW } from '../../sip/protocol/statuses.ts';

/** How often a party is asked whether it is still there. Only the embedded edge reports a closed connection. */
export const HEARTBEAT_MS = 120_000;

/** drachtio-srf would say 200 to these and drop them. */
const NOT_RELAYED = ['info', 'message', 'notify', 'publish', 'refer', 'update'];
const ALLOW = { allow: 'INVITE, ACK, CANCEL, BYE, OPTIONS' };

const sourceOf = (message: Request | Response) => `${message.source_address} ${message.source_port}`;

/** A BYE ends a dialog whatever the answer, so there is none to wait for. */
export function hangUp(dialog: Dialog, headers: Headers = {}): void {
  if (dialog.connected) dialog.destroy({ headers }, () => {});
}

export interface LegEvents {
  onReinvite: Handler;
  /** Each final response to a request in the dialog. */
  onResponse(response: Response): void;
  /** `lost` if the party did not hang up, but can no longer be reached. */
  onEnd(lost: boolean): void;
}

/**
 * One party's dialog in a call. The engine moves a dialog to the connection of any request that gets a 200,
 * so a leg that has an owner gives none to another connection without the owner's signature.
 */
export class Leg {
  readonly #dialog: Dialog;
  readonly #events: LegEvents;
  readonly #owner: string | undefined;
  readonly #heartbeat: NodeJS.Timeout;
  #source: string;
  #claims = 0;
  #missedLast = false;

  /** `opener` is the party's own INVITE or 200. */
  constructor(dialog: Dialog, opener: Request | Response, events: LegEvents) {
    this.#dialog = dialog;
    this.#events = events;
    this.#owner = opener.headers[OWNER_HEADER.toLowerCase()];
    this.#source = sourceOf(opener);
    this.#heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS);
    dialog.on('destroy', (bye) =>
      events.onEnd(bye.source === 'application' || isSignallingLost(bye.headers.reason)),
    );
    dialog.on('options', (request, reply) => void this.#move(request, reply));
    dialog.on('modify', (request, reply) =>
      this.#isParty(request) ? events.onReinvite(request, reply) : reply.send(403),
    );
    for (const method of NOT_RELAYED) dialog.on(method, (_, reply) => reply.send(405, { headers: ALLOW }));
  }

  /** Calls back once, with the final response. A dialog that the engine no longer has gives 481. */
  request(
    options: Parameters<Dialog['request']>[0],
    onFinal: (response: Pick<Response, 'status' | 'headers' | 'body'>) => void,
  ): void {
    this.#dialog.request(options, (error, response) => {
      if (error) return onFinal({ status: 481, headers: {}, body: '' });
      if (response.status < 200) return;
      this.#events.onResponse(response);
      onFinal(response);
    });
  }

  close(lost: boolean): void {
    clearInterval(this.#heartbeat);
    hangUp(this.#dialog, lost ? { reason: SIGNALLING_LOST } : {});
  }

  /** Without an owner, a party is whoever knows the Call-ID and tags, as in RFC 3261 section 12.2.2. */
  #isParty(request: Request): boolean {
    return this.#owner === undefined || sourceOf(request) === this.#source;
  }

  async #move(request: Request, reply: Reply): Promise<void> {
    if (!this.#isParty(request)) {
      const { 'call-id': callId = '', [CLAIM_HEADER.toLowerCase()]: claim = '' } = request.headers;
      const count = await readClaim(claim, this.#owner ?? '', callId);
      if (count === undefined || count <= this.#claims) return reply.send(403);
      this.#claims = count;
      this.#source = sourceOf(request);
    }
    reply.send(200, { headers: ALLOW });
  }

  /** A party that is between two networks misses one heartbeat at most. */
  #beat(): void {
    this.request({ method: 'OPTIONS', headers: {}, body: '' }, ({ status }) => {
      const missed = NO_FLOW.has(status);
      if (DIALOG_GONE.has(status) || (missed && this.#missedLast)) this.#events.onEnd(true);
      this.#missedLast = missed;
    });
  }
}
