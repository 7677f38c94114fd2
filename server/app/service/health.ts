import type { Health } from '../../../shared/api/admin.ts';
import type { Domain } from '../../home/domain.ts';
import type { Keyring } from '../../home/keys/keyring.ts';
import { uncoveredLines } from '../../home/links/shifts.ts';
import { isRunning } from '../../home/relay-plan/listing.ts';

/** What only the running service knows. */
export interface ServiceStatus {
  state(): Health['state'];
  stats(): { calls: number; connections?: number; dialogs?: number; transactions?: number };
  unreachablePeers(): string[];
}

export async function healthOf(
  { config, relays, db }: Domain,
  keyring: Keyring,
  service: ServiceStatus,
): Promise<Health> {
  const entries = await relays.entries();
  const { calls, connections = null } = service.stats();
  const { user, system } = process.cpuUsage();
  return {
    domain: config.domain,
    state: service.state(),
    started: Math.floor(performance.timeOrigin),
    uptimeSeconds: process.uptime(),
    cpuSeconds: (user + system) / 1e6,
    memoryBytes: process.memoryUsage.rss(),
    calls,
    connections,
    relays: { running: entries.filter(isRunning).length, all: entries.length },
    unreachablePeers: service.unreachablePeers(),
    uncoveredLines: await uncoveredLines(db),
    keysCreated: (await keyring.current()).created,
    recordDays: config.records.enabled ? config.records.retention_days : null,
  };
}
