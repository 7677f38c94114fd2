import { generateRequestDetails, type PushSubscription } from 'web-push';
import type { PushRegistration } from '../../../shared/api/push.ts';
import type { Config } from '../../base/config/config.ts';
import { ask, FetchError } from '../../base/network/fetch-json.ts';
import { readEndpoint } from './endpoint.ts';

/** RFC 8030 section 5.4: a push that has not been delivered gives way to the next. The same for everyone. */
const TOPIC = 'ring';

/** Sends a push without content (RFC 8030 section 5), and gives the push service's status. */
export async function sendPush({ endpoint, ...pair }: PushRegistration, config: Config): Promise<number> {
  const allowed = readEndpoint(endpoint, config.push.permitted_origins);
  if (!allowed) throw new FetchError('no_permitted_address');
  // Only content needs the subscription's keys.
  const { headers } = generateRequestDetails({ endpoint } as PushSubscription, undefined, {
    vapidDetails: {
      subject: `https://${config.domain}`,
      publicKey: pair.publicKey,
      privateKey: pair.privateKey,
    },
    TTL: config.calls.ring_seconds,
    urgency: 'high',
    topic: TOPIC,
  });
  const configured = allowed.configured ? { ca: null } : undefined;
  return ask(allowed.url, configured, { method: 'POST', headers }, async ({ statusCode }) => statusCode ?? 0);
}
