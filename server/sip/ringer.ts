import type { Dialog, Engine, SentRequest } from './engine.ts';
import { Fork, type ForkAction, TIMEOUT } from './fork.ts';
import { hangUp } from './leg.ts';
import { Refusal, UNAVAILABLE } from './refusal.ts';
import type { Branch } from './router.ts';
import { recognised } from './statuses.ts';

export const SDP = { 'content-type': 'application/sdp' };
/** RFC 3326 section 3.1: tells a user's other devices that they have not missed the call. */
export const ANSWERED_ELSEWHERE = { reason: 'SIP;cause=200' };

/** The branch that each answered dialog came from. */
export const branchOf = new WeakMap<Dialog, Branch>();

export interface Ringer {
  /** The dialog of the branch that answered, or what to tell the caller. Nothing after `cancel`. */
  outcome: Promise<Dialog | Refusal | undefined>;
  /** `answered` if someone else took the call. */
  cancel(answered?: boolean): void;
  /** Only where it can be done without the caller noticing. */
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
  const timer = setTimeout(timeOut, seconds * 1000);
  const over = new AbortController();
  let answeredElsewhere = false;
  let settle: (outcome?: Dialog | Refusal) => void;
  const outcome = new Promise<Dialog | Refusal | undefined>((resolve) => {
    settle = resolve;
  }).finally(() => {
    clearTimeout(timer);
    // An abort makes an error with a stack, which most calls need not pay for.
    if (branches.some(({ wake }) => wake)) over.abort();
  });

  /** If another domain has not even rung, nobody there has let the call go unanswered. */
  function timeOut(): void {
    const silent = fork.rang ? undefined : branches.find(({ heard }) => heard);
    silent?.heard?.({ status: TIMEOUT, headers: {}, source_address: '' });
    perform(fork.timedOut(silent?.failed(TIMEOUT, false)));
  }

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

  async function wakeAndSend(index: number, branch: Branch): Promise<void> {
    // If the state cannot be read, the device is not found.
    const woken = await branch.wake?.(over.signal, () => perform(fork.ringing())).catch(() => undefined);
    if (!woken || legs[index]?.cancelled) return perform(fork.failed(index, UNAVAILABLE.status));
    const { uri, nextHop, headers } = woken;
    send(index, { ...branch, uri, nextHop, headers: { ...headers, ...branch.headers } });
  }

  function send(index: number, branch: Branch): void {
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
        cbProvisional(response) {
          leg.rang = true;
          branch.heard?.(response);
          branch.onRinging?.();
          perform(fork.ringing());
        },
      },
      (error, dialog) => {
        leg.dialog = dialog;
        const response = error ? error.res : dialog.res;
        const { rang = false } = leg;
        if (response) branch.heard?.(response, rang);
        if (error)
          return perform(fork.failed(index, failed(recognised(error.status ?? 503), rang, response)));
        branchOf.set(dialog, branch);
        perform(fork.answered(index));
      },
    );
  }

  for (const [index, branch] of branches.entries()) {
    if (branch.wake) void wakeAndSend(index, branch);
    else send(index, branch);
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
