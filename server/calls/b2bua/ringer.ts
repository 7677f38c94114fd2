import type { Dialog, Engine, SentRequest } from '../../sip/protocol/engine.ts';
import { Refusal, UNAVAILABLE } from '../../sip/protocol/refusal.ts';
import { recognised } from '../../sip/protocol/statuses.ts';
import type { Branch, FindTarget, Target } from './branch.ts';
import { Fork, type ForkAction } from './fork.ts';
import { hangUp } from './leg.ts';

export const SDP = { 'content-type': 'application/sdp' };
/** RFC 3326 section 3.1: tells a user's other devices that they have not missed the call. */
export const ANSWERED_ELSEWHERE = { reason: 'SIP;cause=200' };

/** Not in a `WeakMap`, whose values outlive every young collection. A branch would keep its whole call alive. */
type Answered = Dialog & { branch?: Branch };

/** The branch that an answered dialog came from. */
export const branchOf = (dialog: Answered): Branch | undefined => dialog.branch;

export interface Ringer {
  /** The dialog of the branch that answered, or else what to tell the caller. After `cancel` it gives nothing. */
  outcome: Promise<Dialog | Refusal | undefined>;
  /** `answered` says that someone else took the call. */
  cancel(answered?: boolean): void;
  /** Stops the callee's devices while the caller goes on waiting. Only a call to one user has this. */
  stopDevices?(): void;
}

/** Sends an offer down every branch, and carries out what the `Fork` decides. */
export function ring(
  engine: Engine,
  branches: Branch[],
  { offer, seconds, onRinging }: { offer: string; seconds: number; onRinging(): void },
): Ringer {
  const fork = new Fork(branches.length);
  const legs = branches.map(
    (): { sent?: SentRequest; rang?: boolean; cancelled?: true; dialog?: Dialog } => ({}),
  );
  const timer = setTimeout(() => perform(fork.timedOut()), seconds * 1000);
  const over = new AbortController();
  let answeredElsewhere = false;
  let settle: (outcome?: Dialog | Refusal) => void;
  const outcome = new Promise<Dialog | Refusal | undefined>((resolve) => {
    settle = resolve;
  }).finally(() => {
    clearTimeout(timer);
    // Aborting creates an error with a stack trace, which is slow. Most calls have nothing to abort.
    if (branches.some(({ target }) => typeof target === 'function')) over.abort();
  });

  function cancel(sent: SentRequest | undefined): void {
    const answered = answeredElsewhere || legs.some(({ dialog }) => dialog);
    try {
      sent?.cancel({ headers: answered ? { ...ANSWERED_ELSEWHERE } : {} });
    } catch {
      // drachtio-srf throws when it has lost the engine. The engine then ends the INVITE by itself.
    }
  }

  function perform(actions: ForkAction[]): void {
    for (const action of actions) {
      if (action.type === 'ring') onRinging();
      else if (action.type === 'refuse') settle(new Refusal(action.status));
      else {
        const leg = legs[action.branch] ?? {};
        if (action.type === 'connect') settle(leg.dialog);
        else if (action.type === 'hangUp') hangUp(leg.dialog as Dialog);
        else {
          leg.cancelled = true;
          cancel(leg.sent);
        }
      }
    }
  }

  async function findAndSend(index: number, branch: Branch, find: FindTarget): Promise<void> {
    // If the registrations cannot be read, the device counts as not found.
    const target = await find(over.signal, () => perform(fork.ringing())).catch(() => undefined);
    if (!target || legs[index]?.cancelled) return perform(fork.failed(index, UNAVAILABLE.status));
    send(index, branch, target);
  }

  function send(index: number, branch: Branch, { uri, nextHop, headers }: Target): void {
    const leg = legs[index] ?? {};
    engine.createUAC(
      uri,
      { proxy: nextHop, headers: { ...headers, ...SDP }, localSdp: offer },
      {
        cbRequest(_, sent) {
          leg.sent = sent;
          if (leg.cancelled) cancel(sent);
        },
        cbProvisional(response) {
          leg.rang = true;
          branch.onResponse?.(response, true);
          perform(fork.ringing());
        },
      },
      (error, dialog) => {
        leg.dialog = dialog;
        const response = error ? error.res : dialog.res;
        const { rang = false } = leg;
        if (response) branch.onResponse?.(response, rang);
        if (error)
          return perform(fork.failed(index, branch.failed(recognised(error.status ?? 503), rang, response)));
        (dialog as Answered).branch = branch;
        perform(fork.answered(index));
      },
    );
  }

  for (const [index, branch] of branches.entries()) {
    if (typeof branch.target === 'function') void findAndSend(index, branch, branch.target);
    else send(index, branch, branch.target);
  }

  return {
    outcome,
    cancel(answered = false) {
      answeredElsewhere = answered;
      settle();
      perform(fork.cancelled());
    },
  };
}
