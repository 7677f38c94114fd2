/** A browser that does not respond gets a branch that waits for it to register. If it has Web Push, it is woken too. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { PushSender } from '../../home/push/push-sender.ts';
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
  /** The browsers that are waited for even without Web Push, since they may be back from a short outage. */
  awaited: string[];
  /** Gives a branch for each of the user's registrations, as they are now. */
  registered(): Promise<RegisteredBranch[]>;
}

export async function withAbsentBrowsers(push: PushSender, callee: Callee): Promise<Branch[]> {
  const [branches, subscriptions] = await Promise.all([
    callee.registered(),
    push.subscriptionsOf(callee.user),
  ]);
  const devices = new Set([...callee.awaited, ...subscriptions.map(({ device }) => device)]);
  /** All the waiting branches of a call share each look at the registrations. */
  let next: Promise<RegisteredBranch[]> | undefined;
  const poll = () => {
    next ??= sleep(POLL_MS).then(() => {
      next = undefined;
      return callee.registered();
    });
    return next;
  };
  return [
    ...branches.filter(({ device }) => !devices.has(device as string)),
    ...[...devices].flatMap((device) => {
      const subscription = subscriptions.find((one) => one.device === device);
      const own = branches.filter((branch) => branch.device === device);
      return branchesTo(
        {
          device,
          user: callee.user,
          poll,
          wake: subscription && (() => void push.wake(subscription, callee.source)),
        },
        own,
      );
    }),
  ];
}

interface Browser {
  device: string;
  user: string;
  poll(): Promise<RegisteredBranch[]>;
  wake: (() => void) | undefined;
}

/** Gives the branches that the browser has already, and one more that waits for it if none of those gets a response. */
function branchesTo({ device, user, poll, wake }: Browser, own: RegisteredBranch[]): Branch[] {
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

  const find: FindTarget = async (over, onWaiting) => {
    if (open > 0) await wait(GRACE_MS, AbortSignal.any([over, known.signal]));
    if (isAwake || over.aborted) return undefined;
    onWaiting();
    wake?.();
    const isNew = (branch: RegisteredBranch) =>
      branch.device === device && !own.some((old) => isSame(old.target, branch.target));
    while (!woken && !isAwake && !over.aborted) woken = (await poll()).find(isNew);
    return isAwake ? undefined : woken?.target;
  };

  const failed: Branch['failed'] = (status, rang) => woken?.failed(status, rang) ?? UNAVAILABLE.status;
  return [...watched, { target: find, device, user, failed }];
}

const isSame = (a: Target, b: Target) => a.nextHop === b.nextHop && a.uri === b.uri;

/** Gives false if the signal cut the wait short. */
const wait = (ms: number, signal: AbortSignal) => sleep(ms, true, { signal }).catch(() => false);
