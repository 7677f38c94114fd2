/** Gives this process its short-lived state, as a single machine or as one node of a cluster. */

import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Defer } from '../../base/closers.ts';
import type { Log } from '../../base/log.ts';
import type { Domain } from '../../home/domain.ts';
import { DATABASE_FILE } from '../../storage/sql/database.ts';
import { watchIntegrity } from '../../storage/sql/integrity.ts';
import { createQueues } from '../../storage/state/queues.ts';
import { createRegistrations } from '../../storage/state/registrations.ts';
import { createReplayMemory } from '../../storage/state/replay.ts';
import type { Node } from '../cluster/join.ts';

/** `ca` is the local CA, if that is what the nodes' certificates come from. */
export async function startNode(
  domain: Domain,
  ca: string | undefined,
  log: Log,
  defer: Defer,
): Promise<Node> {
  const settings = domain.config.cluster;
  // Imported here, so that a single machine loads none of it.
  if (settings) return (await import('../cluster/join.ts')).joinCluster({ domain, settings, ca, log }, defer);
  const integrity = await watchIntegrity(domain.db, join(domain.folder, DATABASE_FILE), log);
  defer(integrity.close);
  return {
    id: randomUUID(),
    registrations: createRegistrations(),
    replay: createReplayMemory(),
    queues: createQueues(),
    outages: () => (integrity.damaged() ? ['damaged database'] : []),
  };
}
