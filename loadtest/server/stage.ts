import { DEFAULT_MODE, MODES, type Mode } from '../../shared/modes.ts';
import { shuffle, warmUp } from '../generator/drive.ts';
import { type Home, visitTarget } from '../generator/home.ts';
import { type Host, type Meter, startHost, together } from '../generator/host.ts';
import type { Rig } from '../generator/rig.ts';
import { registerCallees, Traffic } from '../generator/traffic.ts';
import type { ScenarioOptions } from '../scenario.ts';

const ACCOUNTS = 1000;

/** Where the calls of PrivaSIP's experiments go: from browsers of one domain to browsers of another. */
export interface Stage {
  rig: Rig;
  traffic: Traffic;
  /** Those that the server allows. */
  modes: Mode[];
  opener: Home['opener'];
  /** The caller's server and the callee's. An operator's own server has neither, and no meter. */
  hosts?: [Host, Host];
  meter?: Meter;
}

export async function openStage(rig: Rig, { quick, target, progress }: ScenarioOptions): Promise<Stage> {
  progress(target ? 'Connecting to the target' : 'Starting two domains');
  const stage = await (target ? onTarget(rig, await visitTarget(target)) : onOwnDomains(rig));
  progress('Warming up');
  const jobs = await Promise.all(stage.modes.map((mode) => stage.traffic.calls(quick ? 150 : 700, mode)));
  await warmUp(rig, shuffle(jobs.flat()));
  return stage;
}

async function onTarget(rig: Rig, home: Home): Promise<Stage> {
  const way = { home, transport: home.ports.wss ? 'wss' : 'ws' } as const;
  const modes = MODES.filter((mode) => home.modes.includes(mode));
  const traffic = await Traffic.open(rig, way, await registerCallees(rig, way, modes[0]));
  return { rig, traffic, modes, opener: home.opener };
}

async function onOwnDomains(rig: Rig): Promise<Stage> {
  const hosts = await Promise.all([startHost(rig), startHost(rig)]);
  const [from, to] = await Promise.all([
    hosts[0].start({ name: 'minitrue.test', accounts: ACCOUNTS }),
    hosts[1].start({ name: 'miniluv.test', accounts: ACCOUNTS }),
  ]);
  await hosts[0].ask('addPeer', { name: to.domain, url: to.url, ca: to.ca });
  await hosts[1].ask('addPeer', { name: from.domain, url: from.url, ca: from.ca });
  const callees = await registerCallees(rig, { home: to, transport: 'wss' }, DEFAULT_MODE);
  const traffic = await Traffic.open(rig, { home: from, transport: 'wss' }, callees);
  return { rig, traffic, modes: MODES, opener: from.opener, hosts, meter: together(hosts) };
}
