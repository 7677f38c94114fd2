/** A browser that has turned on Web Push gets a branch of its own, which wakes it and waits for it to register. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { PushSender } from '../../home/push/push-sender.ts';
import type { Subscription } from '../../home/push/subscriptions.ts';
import { UNAVAILABLE } from '../../sip/protocol/refusal.ts';
import type { Branch, FindTarget, Target } from '../b2bua/branch.ts';

/** A registered tab may be frozen, or its socket dead. If it has not rung after this long, it gets a push. */
export const GRACE_MS = 3000;
/** The new registration may arrive at any node, so the shared registrations are polled. */
const POLL_MS = 250;
/** The engine makes these up: for a device that did not answer, a flow that has closed, and a node that is down. */
const NO_RESPONSE = new Set([408, 410, 503]);

export type RegisteredBranch = Branch & { target: Target };

interface Callee {
  user: string;
  /** The caller's address, against which pushes are counted. */
  source: string;
  /** Gives a branch for each of the user's registrations, as they are now. */
  registered(): Promise<RegisteredBranch[]>;
}

export async function withPush(push: PushSender, callee: Callee): Promise<Branch[]> {
  const [branches, subscriptions] = await Promise.all([
    callee.registered(),
    push.subscriptionsOf(callee.user),
  ]);
  const subscribed = new Set<string | undefined>(subscriptions.map(({ device }) => device));
  return [
    ...branches.filter(({ device }) => !subscribed.has(device)),
    ...subscriptions.flatMap((subscription) => {
      const own = branches.filter(({ device }) => device === subscription.device);
      return branchesTo(push, subscription, own, callee);
    }),
  ];
}

/** Gives the branches that the device has already, and one more that wakes it if none of those gets a response. */
function branchesTo(
  push: PushSender,
  subscription: Subscription,
  own: RegisteredBranch[],
  callee: Callee,
): Branch[] {
  const { device } = subscription;
  /** Aborts once it is known whether the device is awake. */
  const known = new AbortController();
  let [open, isAwake] = [own.length, false];
  let woken: RegisteredBranch | undefined;
  const markAwake = () => {
    isAwake = true;
    known.abort();
  };

  const watched = own.map(
    (branch): Branch => ({
      ...branch,
      onResponse: ({ status }) => status < 200 && markAwake(),
      failed(status, rang) {
        if (!NO_RESPONSE.has(status)) markAwake();
        else if (--open === 0) known.abort();
        return branch.failed(status, rang);
      },
    }),
  );

  const wake: FindTarget = async (over, onWaiting) => {
    if (open > 0) await wait(GRACE_MS, AbortSignal.any([over, known.signal]));
    if (isAwake || over.aborted) return undefined;
    onWaiting();
    void push.wake(subscription, callee.source);
    const isNew = (branch: RegisteredBranch) =>
      branch.device === device && !own.some((old) => isSame(old.target, branch.target));
    while (!woken && !isAwake && (await wait(POLL_MS, over))) woken = (await callee.registered()).find(isNew);
    return woken?.target;
  };

  const failed: Branch['failed'] = (status, rang) => woken?.failed(status, rang) ?? UNAVAILABLE.status;
  return [...watched, { target: wake, device, user: callee.user, failed }];
}

const isSame = (a: Target, b: Target) => a.nextHop === b.nextHop && a.uri === b.uri;

/** Gives false if the signal cut the wait short. */
const wait = (ms: number, signal: AbortSignal) => sleep(ms, true, { signal }).catch(() => false);
