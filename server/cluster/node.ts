/** What a process is given that depends on whether it serves its domain alone. */
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Defer } from '../closers.ts';
import type { Domain } from '../domain/domain.ts';
import type { Log } from '../log.ts';
import { createQueues, type Queues } from '../state/queues.ts';
import type { CreateLimiter } from '../state/quotas.ts';
import { createRegistrations, type Registrations } from '../state/registrations.ts';
import { createReplayMemory, type ReplayMemory } from '../state/replay.ts';
import { DATABASE_FILE } from '../store/database.ts';
import { watchIntegrity } from '../store/integrity.ts';
import type { Hops } from './hops.ts';

export interface Node {
  /** New at each start: the connections of an earlier run are gone. */
  id: string;
  registrations: Registrations;
  replay: ReplayMemory;
  queues: Queues;
  createLimiter?: CreateLimiter;
  hops?: Hops;
  /** The stores that cannot be used now, by name. */
  outages(): string[];
}

/** `ca` is the local CA, if that is what the nodes' certificates come from. */
export async function startNode(
  domain: Domain,
  ca: string | undefined,
  log: Log,
  defer: Defer,
): Promise<Node> {
  const settings = domain.config.cluster;
  // Imported here, so that a single machine loads none of it.
  if (settings) return (await import('./member.ts')).joinCluster({ domain, settings, ca, log }, defer);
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
