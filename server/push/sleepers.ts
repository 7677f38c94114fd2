/** Calls to browsers that opted in to Web Push: each gets a branch that wakes it, and waits for it to register. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../sip/context.ts';
import { UNAVAILABLE } from '../sip/refusal.ts';
import type { Branch } from '../sip/router.ts';
import type { Subscription } from './subscriptions.ts';

/** A registered tab may be frozen, or its socket dead. It has this long to ring before it is pushed. */
export const GRACE_MS = 3000;
/** The registration may arrive at any node, so it is looked for in the state that they share. */
const LOOK_MS = 250;
/** What the engine makes up for a device that did not answer, a flow that has closed, and a node that is down. */
const UNHEARD = new Set([408, 410, 503]);

export interface Waking {
  user: string;
  /** The caller's address. */
  source: string;
  /** A branch for each of the user's registrations, as they are now. */
  awake(): Promise<Branch[]>;
}

export async function withSleepers(context: Context, waking: Waking): Promise<Branch[]> {
  const [branches, subscriptions] = await Promise.all([
    waking.awake(),
    context.waker.subscriptionsOf(waking.user),
  ]);
  const subscribed = new Set<string | undefined>(subscriptions.map(({ device }) => device));
  return [
    ...branches.filter(({ device }) => !subscribed.has(device)),
    ...subscriptions.flatMap((subscription) => {
      const own = branches.filter(({ device }) => device === subscription.device);
      return branchesTo(context, subscription, own, waking);
    }),
  ];
}

/** The device's own branches, which now report what they hear, and the one that wakes it if they hear nothing. */
function branchesTo({ waker }: Context, subscription: Subscription, own: Branch[], waking: Waking): Branch[] {
  const { device } = subscription;
  const known = new AbortController();
  let [open, heard] = [own.length, false];
  let woken: Branch | undefined;
  const hear = () => {
    heard = true;
    known.abort();
  };
  const watched = own.map(
    (branch): Branch => ({
      ...branch,
      onRinging: hear,
      failed(status, rang) {
        if (!UNHEARD.has(status)) hear();
        else if (--open === 0) known.abort();
        return branch.failed(status, rang);
      },
    }),
  );

  async function wake(over: AbortSignal, onWaiting: () => void): Promise<Branch | undefined> {
    if (open > 0) await rest(GRACE_MS, AbortSignal.any([over, known.signal]));
    if (heard || over.aborted) return undefined;
    onWaiting();
    void waker.wake(subscription, waking.source);
    const isNew = (branch: Branch) => branch.device === device && !own.some((old) => isSame(old, branch));
    while (!woken && !heard && (await rest(LOOK_MS, over))) woken = (await waking.awake()).find(isNew);
    return woken;
  }

  const failed: Branch['failed'] = (status, rang) => woken?.failed(status, rang) ?? UNAVAILABLE.status;
  return [...watched, { uri: '', nextHop: '', headers: {}, device, user: waking.user, failed, wake }];
}

const isSame = (a: Branch, b: Branch) => a.nextHop === b.nextHop && a.uri === b.uri;

/** False if the signal cut it short. */
const rest = (ms: number, signal: AbortSignal) => sleep(ms, true, { signal }).catch(() => false);
