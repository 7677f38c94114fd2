/** One relay in a process of its own, so that its CPU time is its own. `servers.ts` drives it. */
import { type Relay, type RelayConfig, type RelayNetwork, startRelay } from '../../server/app/index.ts';

export type Order = { start: RelayConfig } | { network: RelayNetwork } | { read: true };
export type Report = { error: string } | { listening: Relay['listening']; reaches: string[]; cpu: number };

let relay: Relay;

function obey(order: Order): Report {
  try {
    if ('start' in order) relay = startRelay(order.start);
    if ('network' in order) relay.update(order);
    const { user, system } = process.cpuUsage();
    return { listening: relay.listening, reaches: Object.keys(relay.stats().paths), cpu: user + system };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

process.on('message', (order: Order) => process.send?.(obey(order)));
