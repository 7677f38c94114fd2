/** Puts one node of several together. */
import type { Defer } from '../closers.ts';
import { hostOf } from '../domain/config.ts';
import type { Domain } from '../domain/domain.ts';
import { formatHop } from '../federation/hop.ts';
import type { Log } from '../log.ts';
import { Cloak } from '../state/redis/cloak.ts';
import { watchRedisClock } from '../state/redis/clock.ts';
import { sharedLimiters } from '../state/redis/limiters.ts';
import { sharedQueues } from '../state/redis/queues.ts';
import { sharedRegistrations } from '../state/redis/registrations.ts';
import { sharedReplayMemory } from '../state/redis/replay.ts';
import { RedisSession } from '../state/redis/session.ts';
import { Hops } from './hops.ts';
import type { Node } from './node.ts';
import type { ClusterSettings } from './settings.ts';
import { watchStores } from './watch.ts';

interface Parts {
  domain: Domain;
  settings: ClusterSettings;
  ca: string | undefined;
  log: Log;
}

export async function joinCluster({ domain, settings, ca, log }: Parts, defer: Defer): Promise<Node> {
  const { config, keys, db } = domain;
  const cloak = new Cloak(keys.invitations);
  const session = new RedisSession(settings.redis, cloak);
  defer(() => session.close());
  await session.open();
  const stores = watchStores(db, session, log);
  defer(stores.close);
  defer(watchRedisClock(session.client, log));

  const here = formatHop({ transport: 'tls', host: settings.address, port: config.ports.sips });
  const registrations = sharedRegistrations(session, here);
  return {
    id: session.node,
    registrations,
    replay: sharedReplayMemory(session),
    queues: sharedQueues(session),
    createLimiter: sharedLimiters(session),
    hops: new Hops({
      node: session.node,
      domain: config.domain,
      host: hostOf(config),
      ca,
      cloak,
      session,
      registrations,
    }),
    outages: stores.outages,
  };
}
