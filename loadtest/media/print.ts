/** `npm run bench:media [-- --quick]`: prints the media scenario's result. */
import type { Estimate } from '../statistics.ts';
import { measureMedia } from './index.ts';

const round = (value: number, digits: number) => Number(value.toFixed(digits));
const range = ({ low, high }: Estimate) => `${round(low, 2)} to ${round(high, 2)}`;

const { chromium, playout, cpuPercent, bytes, goals } = await measureMedia({
  quick: process.argv.includes('--quick'),
  progress: (line) => console.error(line),
});

console.log(`Chromium ${chromium}`);
console.table(
  playout.map((row) => ({
    path: row.path,
    variant: row.variant,
    'median ms': round(row.medianDelayMs.value, 0),
    'p90 ms': round(row.p90DelayMs.value, 0),
    'concealed %': round(row.concealedPercent.value, 2),
    'dropped %': round(row.droppedPercent.value, 2),
  })),
);
console.log('Bytes:', bytes);
console.log(
  'Percent of a core per direction:',
  Object.fromEntries(Object.entries(cpuPercent).map(([name, { value }]) => [name, round(value, 2)])),
);
console.table(
  goals.map(({ name, goal, measured, unit, met }) => ({
    name,
    goal: `${goal} ${unit}`.trim(),
    measured: round(measured.value, 2),
    '95% interval': range(measured),
    met,
  })),
);
