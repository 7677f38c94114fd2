import type { Dialog, Engine, Reply, Request } from './engine.ts';
import { Refusal } from './refusal.ts';
import { branchOf, hangUp, type Ringer, ring, SDP } from './ringer.ts';
import type { Branch } from './router.ts';

/** A phone on UDP can vanish without a word, and its call must not stay for ever. */
const MAX_CALL_MS = 12 * 3600 * 1000;

/** drachtio-srf would say 200 to these and drop them. */
const NOT_RELAYED = ['info', 'message', 'notify', 'publish', 'refer', 'update'];
const ALLOW = { allow: 'INVITE, ACK, CANCEL, BYE, OPTIONS' };
/** RFC 3261 section 12.2.1.2: these answers to a request mean that its dialog is gone. 410 is a closed flow. */
const DIALOG_GONE = new Set([408, 410, 481]);

export const hasOffer = ({ body, headers }: Request): boolean =>
  body !== '' && /^application\/sdp\s*(?:;|$)/i.test(headers['content-type'] ?? '');

/** One call through the back-to-back user agent, from its INVITE to the end of both dialogs. */
export class Call {
  answeredBy: Branch | undefined;
  readonly #engine: Engine;
  readonly #request: Request;
  readonly #reply: Reply;
  readonly #onEnd: () => void;
  readonly #dialogs: Dialog[] = [];
  #ringer: Ringer | undefined;
  #timer: NodeJS.Timeout | undefined;
  #renegotiating = false;
  #ended = false;

  constructor(engine: Engine, request: Request, reply: Reply, onEnd: () => void) {
    this.#engine = engine;
    this.#request = request;
    this.#reply = reply;
    this.#onEnd = onEnd;
    request.once('cancel', () => this.end());
  }

  /** Resolves when ringing is over, with what to tell the caller if nobody answered. */
  place(branches: Branch[], seconds: number): Promise<Refusal | undefined> {
    const onRinging = () => this.#reply.send(180);
    return this.placeBy(() =>
      ring(this.#engine, branches, { offer: this.#request.body, seconds, onRinging }),
    );
  }

  /** The same, for a call that rings in a way of its own. */
  async placeBy(start: (reply: Reply) => Ringer): Promise<Refusal | undefined> {
    if (this.#ended) return undefined;
    this.#ringer = start(this.#reply);
    const callee = await this.#ringer.outcome;
    if (!callee || callee instanceof Refusal) return callee;
    this.answeredBy = branchOf.get(callee);
    // Frames that came in one read have been handled meanwhile: a CANCEL, or the callee's BYE.
    if (!this.#adopt(callee)) return new Refusal(487);

    this.#timer = setTimeout(() => this.end(), MAX_CALL_MS);
    const answer = { localSdp: callee.remote.sdp, headers: { ...SDP } };
    this.#engine.createUAS(this.#request, this.#reply, answer, (error, caller) => {
      if (error) this.end();
      else this.#adopt(caller);
    });
  }

  /** Safe to repeat. */
  end(): void {
    if (this.#ended) return;
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#ringer?.cancel();
    this.#dialogs.forEach(hangUp);
    this.#onEnd();
  }

  #adopt(dialog: Dialog): boolean {
    if (this.#ended || !dialog.connected) {
      hangUp(dialog);
      this.end();
      return false;
    }
    this.#dialogs.push(dialog);
    dialog.on('destroy', () => this.end());
    dialog.on('modify', (request, reply) => this.#renegotiate(dialog, request, reply));
    for (const method of NOT_RELAYED) dialog.on(method, (_, reply) => reply.send(405, { headers: ALLOW }));
    return true;
  }

  /** A re-INVITE: only its offer, and then only the answer or the status, cross to the other leg. */
  #renegotiate(from: Dialog, request: Request, reply: Reply): void {
    const to = this.#dialogs.find((dialog) => dialog !== from);
    if (!hasOffer(request) || !to || this.#renegotiating) {
      reply.send(hasOffer(request) ? 491 : 488);
      return;
    }
    this.#renegotiating = true;
    // Not `modify`, which never runs again once it has been refused.
    to.request({ method: 'INVITE', headers: { ...SDP }, body: request.body }, (error, response) => {
      const status = error ? 481 : response.status;
      if (status < 200) return;
      this.#renegotiating = false;
      if (status < 300) return reply.send(200, { headers: SDP, body: response.body });
      const gone = DIALOG_GONE.has(status);
      reply.send(gone ? 481 : status === 491 ? 491 : 488);
      if (gone) this.end();
    });
  }
}
