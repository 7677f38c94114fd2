/**
 * Prometheus metrics, on a port of their own. A call only adds to plain integers, which are read when a scrape
 * comes. Every label has a fixed set of values, and none comes from a request.
 */
import type { RequestListener } from 'node:http';
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { Health } from '../../../shared/api/admin.ts';
import type { Application } from '../../calls/application.ts';
import type { ServiceStatus } from './health.ts';

type Sample = [labels: Record<string, string | number>, value: number];

/** The process's own metrics start observers that cannot be stopped, so they are made once. */
const ofProcess = new Registry();
collectDefaultMetrics({ register: ofProcess });

export function serveMetrics(
  application: Application,
  service: ServiceStatus,
  health: () => Promise<Health>,
): RequestListener {
  async function scrape(): Promise<string> {
    const registry = new Registry();
    function add(Kind: typeof Counter | typeof Gauge, name: string, help: string, value?: number | Sample[]) {
      if (value === undefined) return;
      const samples: Sample[] = typeof value === 'number' ? [[{}, value]] : value;
      const labelNames = Object.keys(samples[0]?.[0] ?? {});
      if (samples.length === 0) return;
      const metric = new Kind<string>({ name: `sotto_${name}`, help, labelNames, registers: [registry] });
      for (const [labels, amount] of samples) metric.inc(labels, amount);
    }

    const stats = service.stats();
    // A store that is down is something to report, not a reason to report nothing.
    const stored = await health().catch(() => undefined);
    add(Gauge, 'ready', 'Whether this node takes new calls', Number(service.state() === 'ready'));
    add(
      Gauge,
      'draining',
      'Whether it is waiting for its calls to end',
      Number(service.state() === 'draining'),
    );
    add(Gauge, 'store_up', 'Whether the SQL store answers', Number(stored !== undefined));
    add(Gauge, 'calls', 'Calls that ring or are connected', stats.calls);
    add(Gauge, 'sip_connections', 'Connections to the embedded edge', stats.connections);
    add(Gauge, 'sip_dialogs', 'Dialogs in the embedded edge', stats.dialogs);
    add(Gauge, 'sip_transactions', 'Transactions in the embedded edge', stats.transactions);
    add(Gauge, 'relays', 'Relays in the network', stored?.relays.all);
    add(Gauge, 'relays_running', 'Relays that have reported lately', stored?.relays.running);
    add(
      Gauge,
      'peers_unreachable',
      'Peers that did not answer when last asked',
      service.unreachablePeers().length,
    );
    add(Gauge, 'lines_uncovered', 'Open lines with nobody who can be rung', stored?.uncoveredLines);
    add(Gauge, 'keys_created_timestamp_seconds', 'When the current keys were made', stored?.keysCreated);

    const calls = Object.entries(application.totals).flatMap(([mode, outcomes]) =>
      Object.entries(outcomes).map(([outcome, count]): Sample => [{ mode, outcome }, count]),
    );
    add(Counter, 'admitted_calls_total', 'Calls from an admitted sender', calls);
    const refusals = [...application.refusals].flatMap(([method, statuses]) =>
      [...statuses].map(([status, count]): Sample => [{ method, status }, count]),
    );
    add(Counter, 'sip_refusals_total', 'Final answers other than success, challenges included', refusals);
    return Registry.merge([registry, ofProcess]).metrics();
  }

  return (request, response) => {
    if (request.method !== 'GET' || request.url?.split('?')[0] !== '/metrics')
      return response.writeHead(404).end();
    scrape().then(
      (text) => response.writeHead(200, { 'content-type': ofProcess.contentType }).end(text),
      () => response.writeHead(500).end(),
    );
  };
}
