/** The demo's chain, joined as an operator would: for each domain an access and a middle relay, and one exit. */
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DemoRelay } from '../../../shared/api/demo.ts';
import { portsFrom } from '../../base/config/config.ts';
import { OperatorError } from '../../base/errors.ts';
import type { Log } from '../../base/log.ts';
import type { Domain } from '../../home/domain.ts';
import { planFor, routeTo } from '../../home/relay-plan/topology.ts';
import { type Standalone, startStandalone } from '../../relay/standalone.ts';
import { formatToken, homeOf } from '../../relay/token.ts';

/** In the order of a call's path. A relay's name is its role. */
const CHAIN = [
  { home: 0, role: 'access', address: '127.0.0.11' },
  { home: 0, role: 'middle', address: '127.0.0.12' },
  { home: 0, role: 'exit', address: '127.0.0.13' },
  { home: 1, role: 'middle', address: '127.0.0.14' },
  { home: 1, role: 'access', address: '127.0.0.15' },
] as const;

/** Its ports are counted from this offset. */
export const ENTRY = { name: 'entry', address: '127.0.0.16', offset: 22 };

const READY_MS = 30_000;
const POLL_MS = 50;

type Homes = [Domain, Domain];

/** macOS has only 127.0.0.1, until aliases are added. */
export async function checkAddresses(): Promise<void> {
  const addresses = [...CHAIN, ENTRY].map(({ address }) => address);
  for (const address of addresses) {
    const socket = createSocket('udp4');
    try {
      await once(socket.bind(0, address), 'listening');
    } catch {
      const remedy = `for a in ${addresses.join(' ')}; do sudo ifconfig lo0 alias $a; done`;
      throw new OperatorError(`The demo's relays need more loopback addresses. On macOS, run: ${remedy}`);
    } finally {
      socket.close();
    }
  }
}

/** Comes before the homes start, which would otherwise warn that they have no relay. Gives each relay's token. */
export async function inviteChain(homes: Homes, portBase: number): Promise<string[]> {
  const { turn, link, media } = portsFrom(portBase);
  const tokens = [];
  for (const { home, role, address } of CHAIN) {
    const domain = homes[home];
    const site = { address, roles: role === 'middle' ? [] : [role], ports: { turn, link, media } };
    tokens.push(
      formatToken({ home: await homeOf(domain), invitation: await domain.relays.invite(role, site, []) }),
    );
  }
  return tokens;
}

/** Resolves once a call would go through. Gives the function that reads every relay's counters. */
export async function startChain(
  homes: Homes,
  {
    root,
    tokens,
    log,
    own,
  }: { root: string; tokens: string[]; log: Log; own(relay: Standalone): Standalone },
): Promise<() => DemoRelay[]> {
  const running: (Pick<DemoRelay, 'role' | 'address' | 'domain'> & { relay: Standalone })[] = [];
  for (const [index, { home, role, address }] of CHAIN.entries()) {
    const domain = homes[home];
    const options = { data: join(root, address), join: tokens[index], log: log.child({ relay: address }) };
    running.push({ relay: own(await startStandalone(options)), role, address, domain: domain.config.domain });
  }
  const [lender, borrower] = homes;
  for (const { relays } of homes) await relays.link({ between: ['access', 'middle'], cost: 1 });
  await lender.relays.link({ between: ['middle', 'exit'], cost: 1 });
  await lender.relays.share(borrower.config.domain, { exit: 'exit' });
  await borrower.relays.share(lender.config.domain, { through: ['middle'] });
  await untilRouted(homes);

  return () =>
    running.map(({ relay, ...place }) => {
      const { gauges, counters, neighbours } = relay.stats();
      return {
        ...place,
        neighbours: running.flatMap((other) =>
          neighbours.some(({ id, up }) => up && id === other.relay.id) ? other.address : [],
        ),
        browsers: gauges.allocations,
        routes: gauges.exitSessions,
        refreshes: counters.routeRefreshes,
        packets: {
          access: counters.fromClients + counters.toClients,
          middle: counters.forwardedOut + counters.forwardedBack,
          exit: counters.joined + counters.toPeers + counters.fromPeers,
        }[place.role],
      };
    });
}

/** With `entry`, it waits for calls through the entry of that name. */
export async function untilRouted(homes: Homes, entry?: string): Promise<void> {
  const deadline = performance.now() + READY_MS;
  async function isRouted(from: Domain, to: Domain) {
    const plan = await from.relays.plan();
    return routeTo(
      planFor(
        plan,
        plan.members.find(({ name }) => name === entry),
      ),
      to.config.domain,
    );
  }
  while (!((await isRouted(homes[0], homes[1])) && (await isRouted(homes[1], homes[0])))) {
    if (performance.now() > deadline) {
      throw new OperatorError("The demo's relays do not reach each other. Let UDP pass on loopback.");
    }
    await sleep(POLL_MS);
  }
}
