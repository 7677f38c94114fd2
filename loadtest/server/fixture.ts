import { DEFAULT_MODE, MODES, type Mode } from '../../shared/sealed-id/modes.ts';
import { shuffle, warmUp } from '../generator/drive.ts';
import { type Home, visitTarget } from '../generator/home.ts';
import { type Host, type Meter, startHost, together } from '../generator/host.ts';
import type { TestSetup } from '../generator/setup.ts';
import { registerCallees, Traffic } from '../generator/traffic.ts';
import type { ScenarioOptions } from '../scenario.ts';

export const ACCOUNTS = 1000;
/** The callers' and the callees'. */
export const DOMAINS = ['minitrue.test', 'miniluv.test'] as const;

/** Where the calls of PrivaSIP's experiments go: from browsers of one domain to browsers of another. */
export interface Fixture {
  setup: TestSetup;
  traffic: Traffic;
  /** Those that the server allows. */
  modes: Mode[];
  opener: Home['opener'];
  /** The caller's server and the callee's. An operator's own server has neither, and no meter. */
  hosts?: [Host, Host];
  meter?: Meter;
}

export async function openFixture(
  setup: TestSetup,
  { quick, target, progress }: ScenarioOptions,
): Promise<Fixture> {
  progress(target ? 'Connecting to the target' : 'Starting two domains');
  const stage = await (target ? onTarget(setup, await visitTarget(target)) : onOwnDomains(setup));
  progress('Warming up');
  const jobs = await Promise.all(stage.modes.map((mode) => stage.traffic.calls(quick ? 150 : 700, mode)));
  await warmUp(setup, shuffle(jobs.flat()));
  return stage;
}

async function onTarget(setup: TestSetup, home: Home): Promise<Fixture> {
  const way = { home, transport: home.ports.wss ? 'wss' : 'ws' } as const;
  const modes = MODES.filter((mode) => home.modes.includes(mode));
  const traffic = await Traffic.open(setup, way, await registerCallees(setup, way, modes[0]));
  return { setup, traffic, modes, opener: home.opener };
}

/** `dist` is the folder of another build to run them on. */
export async function onOwnDomains(setup: TestSetup, dist?: string): Promise<Required<Fixture>> {
  const hosts = await Promise.all([startHost(setup, dist), startHost(setup, dist)]);
  const [from, to] = await Promise.all([
    hosts[0].start({ name: DOMAINS[0], accounts: ACCOUNTS }),
    hosts[1].start({ name: DOMAINS[1], accounts: ACCOUNTS }),
  ]);
  await hosts[0].ask('addPeer', { name: to.domain, url: to.url, ca: to.ca });
  await hosts[1].ask('addPeer', { name: from.domain, url: from.url, ca: from.ca });
  const callees = await registerCallees(setup, { home: to, transport: 'wss' }, DEFAULT_MODE);
  const traffic = await Traffic.open(setup, { home: from, transport: 'wss' }, callees);
  return { setup, traffic, modes: MODES, opener: from.opener, hosts, meter: together(hosts) };
}
