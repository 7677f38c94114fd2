/** What the operator sees and controls of a running node: its health, metrics and periodic tasks, and a stop that waits for calls. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Health } from '../../../shared/api/admin.ts';
import type { Defer } from '../../base/closers.ts';
import { listen } from '../../http/ports/listen.ts';
import { healthOf, type ServiceStatus } from './health.ts';
import { startPeriodicTasks, type TaskParts } from './periodic-tasks.ts';

/** How long the last BYEs and CANCELs get to leave. */
export const LAST_BYE_MS = 200;

interface Parts extends TaskParts, Omit<ServiceStatus, 'state'> {
  /** Whether the SIP engine and the stores answer. */
  up(): boolean;
}

export async function startOperations(parts: Parts, defer: Defer) {
  const { domain, keyring, application, log } = parts;
  const { calls, metrics } = domain.config;
  const state = (): Health['state'] => (application.draining ? 'draining' : parts.up() ? 'ready' : 'down');
  const service = { state, stats: parts.stats, unreachablePeers: parts.unreachablePeers };
  const health = () => healthOf(domain, keyring, service);

  await startPeriodicTasks(parts, defer);
  if (metrics.port) {
    const { serveMetrics } = await import('./metrics.ts');
    const request = serveMetrics(application, service, health);
    defer(await listen(metrics.bind, metrics.port, { request, upgrade: undefined }));
  }

  async function drain(): Promise<void> {
    const waiting = application.calls;
    const idle = application.drain();
    if (waiting === 0) return;
    log.info(
      { calls: waiting, seconds: calls.drain_seconds },
      'Waiting for calls to end. A second signal ends them.',
    );
    await Promise.race([idle, sleep(calls.drain_seconds * 1000, undefined, { ref: false })]);
    if (application.calls > 0) log.warn({ calls: application.calls }, 'The wait for calls to end is over');
    else await sleep(LAST_BYE_MS);
  }

  return { health, healthy: () => state() === 'ready', drain };
}
