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
}

export function createPushSender(
  subscriptions: Subscriptions,
  config: Config,
  quotas: Quotas,
  log: Log,
): PushSender {
  return {
    subscriptionsOf: subscriptions.of,
    async wake(subscription, source) {
      try {
        const { device } = subscription;
        // The source's own quota comes first, so that one caller cannot keep a device from being woken for others.
        if (!(await quotas.take('pushes', source, bySource(source, device)))) return;
        if (!(await quotas.take('allPushes', source, device))) return;
        const status = await sendPush(subscription, config);
        if (EXPIRED.has(status)) await subscriptions.remove(device, subscription.endpoint);
        else if (status >= 300) log.warn({ status }, 'A push service refused a push');
      } catch (err) {
        log.warn({ err }, 'A push could not be sent');
      }
    },
  };
}
