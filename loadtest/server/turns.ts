/** Servers that take turns at the same calls. */
import type { Mode } from '../../shared/sealed-id/modes.ts';
import { drive, failureNotes, type Pace, type Run, warmUp } from '../generator/drive.ts';
import type { Meter } from '../generator/host.ts';
import type { TestSetup } from '../generator/setup.ts';
import type { Traffic } from '../generator/traffic.ts';
import type { ScenarioOptions } from '../scenario.ts';
import { estimate, interleave, ratio } from '../statistics.ts';
import type { Comparison } from './result.ts';

const SIZES = { full: { warmUp: 5000, rounds: 40 }, quick: { warmUp: 900, rounds: 3 } };

export interface Server {
  traffic: Traffic;
  meter: Meter;
  mode: Mode;
}

export interface Load {
  calls: number;
  pace: Pace;
}

export const STEADY = { calls: 200, pace: { rate: 200 } };

export const describeLoad = ({ pace }: Load): string =>
  'rate' in pace ? `at ${pace.rate} calls a second` : `with ${pace.queue} calls in flight`;

/** Gives one comparison for each load. A call that fails costs less, so there is no figure if any does. */
export async function compareInTurns(
  setup: TestSetup,
  against: string,
  servers: [ours: Server, theirs: Server],
  loads: Load[],
  { quick, progress }: ScenarioOptions,
): Promise<{ comparisons: Comparison[]; notes: string[] }> {
  const size = quick ? SIZES.quick : SIZES.full;
  progress(`Against ${against}: warming up`);
  for (const { traffic, mode } of servers) await warmUp(setup, await traffic.calls(size.warmUp, mode));
  const meters = await Promise.all(servers.map(async (one) => ({ ...one, cpuMs: await one.meter.cpuMs() })));

  const runs: Run[] = [];
  const comparisons: Comparison[] = [];
  for (const load of loads) {
    const rounds = await interleave(meters, size.rounds, async (server, round) => {
      progress(`Against ${against} ${describeLoad(load)}, round ${round + 1} of ${size.rounds}`);
      runs.push(await drive(setup, await server.traffic.calls(load.calls, server.mode), load.pace));
      // From the end of its previous round, so that timers and garbage collection in between count too.
      const before = server.cpuMs;
      server.cpuMs = await server.meter.cpuMs();
      return (server.cpuMs - before) / load.calls;
    });
    const [ours = [], theirs = []] = rounds.values();
    comparisons.push({
      name: `${against}, ${describeLoad(load)}`,
      ourCpuMsPerCall: estimate(ours),
      theirCpuMsPerCall: estimate(theirs),
      cpuRatio: ratio(ours, theirs),
    });
  }
  const notes = failureNotes(`Against ${against}`, runs);
  return { comparisons: notes.length > 0 ? [] : comparisons, notes };
}
