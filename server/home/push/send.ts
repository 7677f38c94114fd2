import { generateRequestDetails, type PushSubscription } from 'web-push';
import type { PushRegistration } from '../../../shared/api/push.ts';
import type { Config } from '../../base/config/config.ts';
import { ask, FetchError } from '../../base/network/fetch-json.ts';
import { readEndpoint } from './endpoint.ts';

/** RFC 8030 section 5.4: a push that has not been delivered gives way to the next. The same for everyone. */
const TOPIC = 'ring';

/** The same in every push. Microsoft's service accepts an empty push, but does not deliver it. */
const CONTENT = 'ring';

/** Sends a push (RFC 8030 section 5), and gives the push service's status. */
export async function sendPush(
  { endpoint, keys, ...pair }: PushRegistration,
  config: Config,
): Promise<number> {
  const allowed = readEndpoint(endpoint, config.push.permitted_origins);
  if (!allowed) throw new FetchError('no_permitted_address');
  const { headers, body } = generateRequestDetails({ endpoint, keys } as PushSubscription, keys && CONTENT, {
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
  return ask(
    allowed.url,
    configured,
    { method: 'POST', headers, body: body ?? undefined },
    async ({ statusCode }) => statusCode ?? 0,
  );
}
