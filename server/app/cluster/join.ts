/** Joins a cluster: connects this node to Redis, and through it to the other nodes. */

import type { Defer } from '../../base/closers.ts';
import type { ClusterSettings } from '../../base/config/cluster.ts';
import { hostOf } from '../../base/config/config.ts';
import type { Log } from '../../base/log.ts';
import { NodeHop } from '../../calls/node-hop.ts';
import type { Domain } from '../../home/domain.ts';
import { formatHop } from '../../sip/protocol/hop.ts';
import { RedisCipher } from '../../storage/redis/cipher.ts';
import { watchRedisClock } from '../../storage/redis/clock.ts';
import { sharedLimiters } from '../../storage/redis/limiters.ts';
import { sharedQueues } from '../../storage/redis/queues.ts';
import { sharedRegistrations } from '../../storage/redis/registrations.ts';
import { sharedReplayMemory } from '../../storage/redis/replay.ts';
import { RedisSession } from '../../storage/redis/session.ts';
import type { Queues } from '../../storage/state/queues.ts';
import type { CreateLimiter } from '../../storage/state/quotas.ts';
import type { Registrations } from '../../storage/state/registrations.ts';
import type { ReplayMemory } from '../../storage/state/replay.ts';
import { watchStores } from './watch-stores.ts';

/** The short-lived state of one server process. In a cluster it is in Redis, and otherwise in memory. */
export interface Node {
  /** New at each start: the connections of an earlier run are gone. */
  id: string;
  registrations: Registrations;
  replay: ReplayMemory;
  queues: Queues;
  createLimiter?: CreateLimiter;
  nodeHop?: NodeHop;
  /** The stores that cannot be used now, by name. */
  outages(): string[];
}

interface Parts {
  domain: Domain;
  settings: ClusterSettings;
  ca: string | undefined;
  log: Log;
}

export async function joinCluster({ domain, settings, ca, log }: Parts, defer: Defer): Promise<Node> {
  const { config, keys, db } = domain;
  const cipher = new RedisCipher(keys.masterSecret);
  const session = new RedisSession(settings.redis, cipher);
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
    nodeHop: new NodeHop({
      node: session.node,
      domain: config.domain,
      host: hostOf(config),
      ca,
      cipher,
      session,
      registrations,
    }),
    outages: stores.outages,
  };
}
