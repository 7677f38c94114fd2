/** The relay's benchmark. It starts its own servers on loopback, and runs from `dist/`. */

import { isRelayAvailable } from '../../server/app/index.ts';
import { atMost, type Goal, judge, type ScenarioOptions, Unavailable } from '../scenario.ts';
import { type Estimate, estimate } from '../statistics.ts';
import { measureCpu } from './cpu.ts';
import { canReadMemory, measureIdleEntry } from './idle-entry.ts';
import { measureOption } from './option.ts';
import { type RelayResult, ROLES } from './result.ts';
import { coturnObstacle } from './servers.ts';

const SHARE_OF_COTURN = { access: 1, middle: 0.7, exit: 1 };
const OVERHEAD_PERCENT = { roundTrip: 3, throughput: 5 };
const IDLE_ENTRY = { clients: 2000, megabytes: 100 };

const overhead = (most: number, name: string, measured: Estimate, paperPercent: number): Goal =>
  judge(name, measured, 'at most', most, '%', `the paper: ${paperPercent}%`);

/** Takes a few minutes, or under 30 s when `quick`. It has no use for a `target`. */
export async function runRelayScenario(options: ScenarioOptions): Promise<RelayResult> {
  if (!isRelayAvailable())
    throw new Unavailable('The relay needs the native addon. Install Rust and run "npm run build".');
  const obstacle = coturnObstacle();
  const { roundTrip, throughput } = await measureOption(options);
  const cpu = await measureCpu(options, !obstacle);
  const entry = canReadMemory() ? await measureIdleEntry(options) : undefined;

  const cpuGoals = cpu.flatMap(({ load, roles }) =>
    ROLES.flatMap((role): Goal[] => {
      const [measured, most] = [roles[role].ofCoturn, SHARE_OF_COTURN[role]];
      const name = `CPU against coturn's, ${role} relay, packets ${load}`;
      return measured ? [atMost(most, name, measured)] : [];
    }),
  );
  const goals = [
    ...cpuGoals,
    ...roundTrip.map((row) =>
      overhead(
        OVERHEAD_PERCENT.roundTrip,
        `Added round trip, ${row.bytes} bytes`,
        row.increasePercent,
        row.paperPercent,
      ),
    ),
    ...throughput.map((row) =>
      overhead(
        OVERHEAD_PERCENT.throughput,
        `Lost throughput, ${row.option}, ${row.bytes} bytes`,
        row.dropPercent,
        row.paperPercent,
      ),
    ),
  ];
  if (entry?.clients === IDLE_ENTRY.clients) {
    const name = `Memory of an entry with ${entry.clients} idle clients`;
    const empty = `without clients: ${entry.emptyMegabytes.toFixed(0)} MB`;
    goals.push(judge(name, estimate(entry.readings), 'at most', IDLE_ENTRY.megabytes, 'MB', empty));
  }
  const skipped = obstacle ? [`The comparison with coturn: ${obstacle}.`] : [];
  if (roundTrip.length === 0)
    skipped.push('The cost of a sealed route: it is measured only from a checkout.');
  if (!entry) skipped.push("An entry's memory: reading it needs Linux.");
  return { quick: options.quick, cpu, roundTrip, throughput, entry, goals, skipped };
}
