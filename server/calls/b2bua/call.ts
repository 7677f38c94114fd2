import { CALL_LIMITS } from '../../../shared/base/limits.ts';
import type { Dialog, Engine, Reply, Request, Response } from '../../sip/protocol/engine.ts';
import { Refusal } from '../../sip/protocol/refusal.ts';
import { DIALOG_GONE, NO_FLOW } from '../../sip/protocol/statuses.ts';
import { validateExtensions, validateOffer } from '../../sip/protocol/validation.ts';
import type { Branch } from './branch.ts';
import { hangUp, Leg } from './leg.ts';
import { branchOf, type Ringer, SDP } from './ringer.ts';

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
    this.answeredBy = branchOf(callee);
    // A CANCEL or the callee's BYE may have come in the same read as the answer, and has then been handled already.
    if (!this.#adopt(callee, callee.res)) return new Refusal(487);

    this.#timer = setTimeout(() => this.end(), CALL_LIMITS.callMs);
    const answer = { localSdp: callee.remote.sdp, headers: { ...SDP } };
    this.#engine.createUAS(this.#request, this.#reply, answer, (error, caller) => {
      if (error) this.end();
      else this.#adopt(caller, this.#request);
    });
  }

  stopDevices(): void {
    this.#ringer?.stopDevices?.();
  }

  /** Safe to repeat. `lost` says that only the signalling has failed, so browsers may talk on while their media flows. */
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
      onResponse: (response) => branchOf(dialog)?.onResponse?.(response, false),
      onEnd: (lost) => this.end(lost),
    });
    this.#legs.push(leg);
    return true;
  }

  /** A re-INVITE: only its offer, and then only the answer or the status, cross to the other leg. */
  #renegotiate(from: Leg, request: Request, reply: Reply): void {
    const to = this.#legs.find((leg) => leg !== from);
    const refusal = validateExtensions(request) ?? validateOffer(request);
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
