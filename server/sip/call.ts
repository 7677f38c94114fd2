import type { Dialog, Engine, Reply, Request, Response } from './engine.ts';
import { hangUp, Leg } from './leg.ts';
import { Refusal } from './refusal.ts';
import { branchOf, type Ringer, SDP } from './ringer.ts';
import type { Branch } from './router.ts';
import { screenExtensions, screenOffer } from './screen.ts';
import { DIALOG_GONE, NO_FLOW } from './statuses.ts';

/** As long as a relay keeps an allocation. */
const MAX_CALL_MS = 12 * 3600 * 1000;

/** One call through the back-to-back user agent, from its INVITE to the end of both dialogs. */
export class Call {
  answeredBy: Branch | undefined;
  readonly #engine: Engine;
  readonly #request: Request;
  readonly #reply: Reply;
  readonly #onEnd: () => void;
  readonly #legs: Leg[] = [];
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
  async placeBy(start: (reply: Reply) => Ringer): Promise<Refusal | undefined> {
    if (this.#ended) return undefined;
    this.#ringer = start(this.#reply);
    const callee = await this.#ringer.outcome;
    if (!callee || callee instanceof Refusal) return callee;
    this.answeredBy = branchOf.get(callee);
    // Frames that came in one read have been handled meanwhile: a CANCEL, or the callee's BYE.
    if (!this.#adopt(callee, callee.res)) return new Refusal(487);

    this.#timer = setTimeout(() => this.end(), MAX_CALL_MS);
    const answer = { localSdp: callee.remote.sdp, headers: { ...SDP } };
    this.#engine.createUAS(this.#request, this.#reply, answer, (error, caller) => {
      if (error) this.end();
      else this.#adopt(caller, this.#request);
    });
  }

  stopDevices(): void {
    this.#ringer?.stopDevices?.();
  }

  /** Safe to repeat. If only the signalling is `lost`, browsers are told so, and talk on while their path lasts. */
  end(lost = false): void {
    if (this.#ended) return;
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#ringer?.cancel();
    for (const leg of this.#legs) leg.close(lost);
    this.#onEnd();
  }

  #adopt(dialog: Dialog, opener: Request | Response): boolean {
    if (this.#ended || !dialog.connected) {
      hangUp(dialog);
      this.end();
      return false;
    }
    const leg: Leg = new Leg(dialog, opener, {
      onReinvite: (request, reply) => this.#renegotiate(leg, request, reply),
      onResponse: branchOf.get(dialog)?.heard,
      onEnd: (lost) => this.end(lost),
    });
    this.#legs.push(leg);
    return true;
  }

  /** A re-INVITE: only its offer, and then only the answer or the status, cross to the other leg. */
  #renegotiate(from: Leg, request: Request, reply: Reply): void {
    const to = this.#legs.find((leg) => leg !== from);
    const refusal = screenExtensions(request) ?? screenOffer(request);
    if (refusal || !to || this.#renegotiating) {
      reply.send(refusal?.status ?? 491, { headers: refusal?.headers });
      return;
    }
    this.#renegotiating = true;
    // Not `modify`, which never runs again once it has been refused.
    to.request({ method: 'INVITE', headers: { ...SDP }, body: request.body }, ({ status, headers, body }) => {
      this.#renegotiating = false;
      if (status < 300) return reply.send(200, { headers: SDP, body });
      const gone = DIALOG_GONE.has(status);
      // The sender is to try again (RFC 3261 section 14.1) if the party is busy with another offer (section 14.2),
      // or has no connection and may be on its way back.
      const later = status === 491 || (status === 500 && headers['retry-after']) || NO_FLOW.has(status);
      reply.send(gone ? 481 : later ? 491 : 488);
      if (gone) this.end(true);
    });
  }
}
