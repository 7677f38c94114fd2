import type { Dialog, Engine, SentRequest } from './engine.ts';
import { Fork, type ForkAction } from './fork.ts';
import { Refusal } from './refusal.ts';
import type { Branch } from './router.ts';

export const SDP = { 'content-type': 'application/sdp' };
/** RFC 3326 section 3.1: tells a user's other devices that they have not missed the call. */
export const ANSWERED_ELSEWHERE = { reason: 'SIP;cause=200' };

/** The branch that each answered dialog came from. */
export const branchOf = new WeakMap<Dialog, Branch>();

/** A BYE ends a dialog whatever the answer, so there is none to wait for. */
export function hangUp(dialog: Dialog): void {
  if (dialog.connected) dialog.destroy({}, () => {});
}

export interface Ringer {
  /** The dialog of the branch that answered, or what to tell the caller. Nothing after `cancel`. */
  outcome: Promise<Dialog | Refusal | undefined>;
  /** `answered` if someone else took the call. */
  cancel(answered?: boolean): void;
}

/** Sends an offer down every branch, and carries out what the `Fork` decides. */
export function ring(
  engine: Engine,
  branches: Branch[],
  { offer, seconds, onRinging }: { offer: string; seconds: number; onRinging(): void },
): Ringer {
  const fork = new Fork(branches.length);
  const legs = branches.map((): { sent?: SentRequest; cancelled?: true; dialog?: Dialog } => ({}));
  const timer = setTimeout(() => perform(fork.timedOut()), seconds * 1000);
  let answeredElsewhere = false;
  let settle: (outcome?: Dialog | Refusal) => void;
  const outcome = new Promise<Dialog | Refusal | undefined>((resolve) => {
    settle = resolve;
  }).finally(() => clearTimeout(timer));

  function cancel(sent: SentRequest | undefined): void {
    const answered = answeredElsewhere || legs.some(({ dialog }) => dialog);
    sent?.cancel({ headers: answered ? { ...ANSWERED_ELSEWHERE } : {} });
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

  for (const [index, branch] of branches.entries()) {
    const { uri, nextHop, headers, failed } = branch;
    const leg = legs[index] ?? {};
    engine.createUAC(
      uri,
      { proxy: nextHop, headers: { ...headers, ...SDP }, localSdp: offer },
      {
        cbRequest(_, sent) {
          leg.sent = sent;
          if (leg.cancelled) cancel(sent);
        },
        cbProvisional: () => perform(fork.ringing()),
      },
      (error, dialog) => {
        leg.dialog = dialog;
        if (!error) branchOf.set(dialog, branch);
        perform(error ? fork.failed(index, failed(error.status ?? 503, fork.rang)) : fork.answered(index));
      },
    );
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
