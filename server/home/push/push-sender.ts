import type { PushKind } from '../../../shared/api/push.ts';
import type { Config } from '../../base/config/config.ts';
import type { Log } from '../../base/log.ts';
import { bySource, type Quotas } from '../../storage/state/quotas.ts';
import { sendPush } from './send.ts';
import type { Subscription, Subscriptions } from './subscriptions.ts';

/** RFC 8030 sections 5 and 7.3. */
const EXPIRED = new Set([404, 410]);

export interface PushSender {
  subscriptionsOf(user: string): Promise<Subscription[]>;
  /** `source` is the caller's. Never rejects, and says nothing: a call waits the same whatever came of its push. */
  wake(subscription: Subscription, source: string): Promise<void>;
  /** Never rejects either. */
  announceMessage(readers: () => Promise<string[]>, source: string): Promise<void>;
  /** Tells a line's owners that it has no cover, or a user of a new sign-in. It never rejects. */
  announce(users: string[], kind: 'duty' | 'sign'): Promise<void>;
}

export function createPushSender(
  subscriptions: Subscriptions,
  config: Config,
  quotas: Quotas,
  log: Log,
): PushSender {
  const failed = (err: unknown) => log.warn({ err }, 'A push could not be sent');

  async function send(subscription: Subscription, kind: PushKind): Promise<void> {
    const status = await sendPush(subscription, kind, config);
    if (EXPIRED.has(status)) await subscriptions.remove(subscription.device, subscription.endpoint);
    else if (status >= 300) log.warn({ status }, 'A push service refused a push');
  }

  async function wake(subscription: Subscription, source: string): Promise<void> {
    const { device } = subscription;
    // The source's own quota comes first, so that one caller cannot keep a device from being woken for others.
    if (!(await quotas.take('pushes', source, bySource(source, device)))) return;
    if (await quotas.take('allPushes', source, device)) await send(subscription, 'ring');
  }

  async function announce(users: string[], kind: PushKind, allows = async (_device: string) => true) {
    for (const subscription of (await Promise.all(users.map(subscriptions.of))).flat()) {
      // Without keys a push is empty, and would show as a call.
      if (subscription.keys && (await allows(subscription.device)))
        void send(subscription, kind).catch(failed);
    }
  }

  return {
    subscriptionsOf: subscriptions.of,
    wake: (subscription, source) => wake(subscription, source).catch(failed),
    announceMessage: (readers, source) =>
      readers()
        .then((users) => announce(users, 'mail', (device) => quotas.take('messagePushes', source, device)))
        .catch(failed),
    announce: (users, kind) => announce(users, kind).catch(failed),
  };
}
