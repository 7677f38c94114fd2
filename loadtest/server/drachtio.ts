/** The embedded edge against drachtio-server, under the same application and on the same calls. */
import { randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { drive, failureNotes, type Run, warmUp } from '../generator/drive.ts';
import { LoadTestError } from '../generator/errors.ts';
import { LOOPBACK, type Meter, startHost } from '../generator/host.ts';
import { cpuMsOf, launch, makeFolder } from '../generator/programs.ts';
import type { TestSetup } from '../generator/setup.ts';
import { Traffic } from '../generator/traffic.ts';
import { atMost, type ScenarioOptions } from '../scenario.ts';
import { estimate, interleave, ratio } from '../statistics.ts';
import { configureDrachtio, type DrachtioSettings } from './drachtio-config.ts';
import type { EngineComparison } from './result.ts';

const DOMAIN = 'minitrue.test';
const PACE = { rate: 200 };
const SIZES = { accounts: 1000, warmUp: 3000, rounds: 8, calls: 200 };
/** Below those of the domains, which `host-process.ts` takes. */
const PORTS = { first: 10_100, end: 10_990 };
const START = { attempts: 100, intervalMs: 100 };

/** A SIP engine in a process of its own. */
interface Engine extends DrachtioSettings {
  meter: Meter;
}

function newSettings(): DrachtioSettings {
  const base = randomInt(PORTS.first, PORTS.end);
  return { secret: randomUUID(), ports: { control: base, sip: base + 1, sips: base + 2, ws: base + 3 } };
}

async function startDrachtio(setup: TestSetup, program: string): Promise<Engine> {
  const [folder, settings] = [await makeFolder(setup), newSettings()];
  const { pid } = launch(setup, program, await configureDrachtio(folder, settings), folder);
  // Its WS listener is the last to open.
  for (let attempt = 0; pid && attempt < START.attempts; attempt++) {
    await sleep(START.intervalMs);
    const probe = connect(settings.ports.ws, LOOPBACK);
    const open = await once(probe, 'connect').catch(() => undefined);
    probe.destroy();
    if (open) return { ...settings, meter: { cpuMs: () => cpuMsOf(pid) } };
  }
  throw new LoadTestError('server_failed', `${program} does not start. Check that it runs by itself.`);
}

async function startLoneEdge(setup: TestSetup): Promise<Engine> {
  const [host, settings] = [await startHost(setup), newSettings()];
  await host.ask('startEdge', settings);
  return { ...settings, meter: host };
}

/** Without an engine, the edge runs in the application's process, as in `sotto serve`. */
async function startServer(setup: TestSetup, engine: Engine | undefined, sizes: typeof SIZES) {
  const host = await startHost(setup);
  const drachtio = engine && { host: LOOPBACK, port: engine.ports.control, secret: engine.secret };
  const home = await host.start({ name: DOMAIN, accounts: sizes.accounts, drachtio });
  // The generator repeats no datagram, and drachtio-server lost some in bursts.
  if (engine) home.ports.tcp = engine.ports.sip;
  const traffic = await Traffic.open(setup, { home, transport: 'tcp' });
  await warmUp(setup, await traffic.calls(sizes.warmUp));
  const read = async () => ({ application: await host.cpuMs(), engine: (await engine?.meter.cpuMs()) ?? 0 });
  return { traffic, read, last: await read() };
}

export async function compareWithDrachtio(
  setup: TestSetup,
  program: string,
  { progress }: Pick<ScenarioOptions, 'progress'>,
  sizes = SIZES,
) {
  progress('Starting drachtio-server');
  const servers = [
    await startServer(setup, await startLoneEdge(setup), sizes),
    await startServer(setup, await startDrachtio(setup, program), sizes),
    await startServer(setup, undefined, sizes),
  ];
  const runs: Run[] = [];
  const rounds = await interleave(servers, sizes.rounds, async (server, round) => {
    progress(`Against drachtio-server, round ${round + 1} of ${sizes.rounds}`);
    runs.push(await drive(setup, await server.traffic.calls(sizes.calls), PACE));
    // From the end of its previous round, so that timers and garbage collection in between count too.
    const [before, after] = [server.last, await server.read()];
    server.last = after;
    const engine = (after.engine - before.engine) / sizes.calls;
    return { engine, whole: engine + (after.application - before.application) / sizes.calls };
  });

  const [alone = [], real = [], embedded = []] = rounds.values();
  const compare = (ours: number[], theirs: number[]): EngineComparison => ({
    edgeCpuMsPerCall: estimate(ours),
    drachtioCpuMsPerCall: estimate(theirs),
    cpuRatio: ratio(ours, theirs),
  });
  const of = (samples: typeof real, part: 'engine' | 'whole') => samples.map((sample) => sample[part]);
  const drachtio = {
    engine: compare(of(alone, 'engine'), of(real, 'engine')),
    whole: compare(of(embedded, 'whole'), of(real, 'whole')),
  };
  return {
    drachtio,
    goals: [atMost(0.6, "The edge's CPU per call against drachtio-server's", drachtio.engine.cpuRatio)],
    notes: failureNotes('Against drachtio-server', runs),
  };
}
