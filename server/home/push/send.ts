import { generateRequestDetails, type PushSubscription } from 'web-push';
import type { PushKind, PushRegistration } from '../../../shared/api/push.ts';
import { DAY_SECONDS } from '../../base/clock.ts';
import type { Config } from '../../base/config/config.ts';
import { ask, FetchError } from '../../base/network/fetch-json.ts';
import { readEndpoint } from './endpoint.ts';

/** Sends a push (RFC 8030 section 5), and gives the push service's status. */
export async function sendPush(
  { endpoint, keys, ...pair }: PushRegistration,
  kind: PushKind,
  config: Config,
): Promise<number> {
  const allowed = readEndpoint(endpoint, config.push.permitted_origins);
  if (!allowed) throw new FetchError('no_permitted_address');
  const { headers, body } = generateRequestDetails({ endpoint, keys } as PushSubscription, keys && kind, {
    vapidDetails: {
      subject: `https://${config.domain}`,
      publicKey: pair.publicKey,
      privateKey: pair.privateKey,
    },
    TTL: { ring: config.calls.ring_seconds, duty: 3600, mail: 7 * DAY_SECONDS, sign: 7 * DAY_SECONDS }[kind],
    urgency: 'high',
    // RFC 8030 section 5.4: a push that has not been delivered gives way to the next of its kind.
    topic: kind,
  });
  const configured = allowed.configured ? { ca: null } : undefined;
  return ask(
    allowed.url,
    configured,
    { method: 'POST', headers, body: body ?? undefined },
    async ({ statusCode }) => statusCode ?? 0,
  );
}
