/** `npm run bench:relay [-- --quick] [--json]` */
import { parseArgs } from 'node:util';
import type { Estimate } from '../statistics.ts';
import { type RelayResult, runRelayScenario } from './index.ts';
import { ROLES } from './result.ts';

const show = ({ value, high }: Estimate, digits = 1) =>
  `${value.toFixed(digits)} ± ${(high - value).toFixed(digits)}`;

function table(title: string, rows: object[]) {
  console.log(`\n${title}`);
  console.table(rows);
}

function print({ cpu, roundTrip, throughput, goals, skipped }: RelayResult) {
  table(
    'CPU for each 200-byte packet, in µs',
    cpu.map(({ load, roles, coturn, delivered }) => ({
      load,
      ...Object.fromEntries(ROLES.map((role) => [role, show(roles[role].cpu)])),
      coturn: coturn && show(coturn.cpu),
      delivered: [delivered, coturn?.delivered].map((share) => share?.toFixed(4)).join(' '),
    })),
  );
  table(
    'Round trip, in µs',
    roundTrip.map((row) => ({ bytes: row.bytes, without: show(row.without), with: show(row.with) })),
  );
  table(
    'Throughput, in Mbit/s',
    throughput.map((row) => ({
      bytes: row.bytes,
      option: row.option,
      without: show(row.without, 0),
      with: show(row.with, 0),
    })),
  );
  table(
    'Goals, with 95% confidence intervals',
    goals.map(({ name, measured, unit, goal, met }) => ({
      name,
      measured: show(measured, unit ? 1 : 2) + unit,
      goal,
      met,
    })),
  );
  for (const line of skipped) console.log(`Skipped. ${line}`);
}

const flag = { type: 'boolean', default: false } as const;
const { quick, json } = parseArgs({ options: { quick: flag, json: flag } }).values;
const stop = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
const result = await runRelayScenario({ quick, progress: console.error, signal: stop.signal });
if (json) console.log(JSON.stringify(result));
else print(result);
