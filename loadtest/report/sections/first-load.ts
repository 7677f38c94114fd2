import { type FirstLoadRow, SLOW_LINE, STAGES, WAYS } from '../../client/first-load-result.ts';
import { type Exhibit, figure, label, table } from '../table.ts';

export const firstLoadExhibit = (rows: FirstLoadRow[]): Exhibit => ({
  title: "A guest's first load",
  text:
    `A new profile opens a link over ${SLOW_LINE.kbitPerSecond} kbit/s and ${SLOW_LINE.roundTripMs} ms of round trip. ` +
    'It presses "Call" as soon as it can, and the owner answers at once. The bytes are all that TCP has brought by ' +
    "then, with TLS and HTTP's headers. The line has no slow start, and the way to the relay is not slowed.",
  table: table('client-first-load', rows, [
    label('Until', (row) => STAGES[row.stage]),
    label('Way', (row) => WAYS[row.way]),
    figure('Download (kB)', (row) => row.kilobytes),
    figure('Download against the baseline', (row) => row.againstBaseline?.kilobytes),
    figure('Time (s)', (row) => row.seconds),
    figure('Time against the baseline', (row) => row.againstBaseline?.seconds),
  ]),
});
