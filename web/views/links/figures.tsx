import { Download } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import type { Figures } from '../../../shared/links/api.ts';
import type { Line } from '../../../shared/links/line.ts';
import { saveFile } from '../../base/files.ts';
import { COLUMNS, csvOf, type Row, rowsOf } from '../../features/links/figures.ts';
import type { LineSettings } from '../../features/links/line-settings.ts';
import { accountText } from '../../text/account-text.ts';
import { fill, formatDate } from '../../text/text.ts';
import { formatDuration } from '../common/duration.ts';
import { useAttempt } from '../common/use-attempt.tsx';

const DAYS = 28;
/** From the bottom of a bar. The first three make up the calls that were offered. */
const STACKED = ['answered', 'abandoned', 'missed', 'out_of_hours'] as const;

const nameOf = ({ day }: Row) =>
  formatDate(Date.parse(day), { month: 'short', day: 'numeric', timeZone: 'UTC' });
const heightOf = (row: Row) => STACKED.reduce((sum, name) => sum + row[name], 0);

export function LineFigures({ settings, line }: { settings: LineSettings; line: Line }) {
  const words = accountText.links.figures;
  const [figures, setFigures] = useState<Figures>();
  const { attempt, notice } = useAttempt();
  const load = useEffectEvent(() => attempt(settings.figuresOf(line).then(setFigures)));
  useEffect(() => load(), []);
  if (!figures) return notice || <small>{accountText.links.loading}</small>;
  if (figures.days.length === 0) return <small>{words.none}</small>;
  const rows = rowsOf(figures, DAYS);
  const save = () => saveFile(new Blob([csvOf(figures)]), `figures-${figures.today}.csv`);
  return (
    <>
      <small>{fill(words.lead, { days: DAYS, zone: figures.zone })}</small>
      <Chart rows={rows} />
      <Table rows={rows.filter((row) => COLUMNS.some((name) => row[name] > 0)).reverse()} />
      <small>{words.meanings}</small>
      <button type="button" className="button" onClick={save}>
        <Download size={18} />
        {words.save}
      </button>
    </>
  );
}

/** The table under it has the same numbers, for those who cannot see it. */
function Chart({ rows }: { rows: Row[] }) {
  const words = accountText.links.figures;
  const most = Math.max(1, ...rows.map(heightOf));
  return (
    <figure className="chart" dir="ltr">
      <small>{most}</small>
      <svg
        viewBox={`0 0 ${rows.length} ${most}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={words.chart}
      >
        {rows.flatMap((row, place) => {
          let top = most;
          return STACKED.map((name) => {
            top -= row[name];
            return (
              <rect
                key={row.day + name}
                data-count={name}
                x={place + 0.1}
                y={top}
                width={0.8}
                height={row[name]}
              />
            );
          });
        })}
      </svg>
      <div className="row">
        <small>{nameOf(rows[0] as Row)}</small>
        <small>{nameOf(rows.at(-1) as Row)}</small>
      </div>
      <figcaption>
        {STACKED.map((name) => (
          <small key={name} data-count={name}>
            {words.columns[name]}
          </small>
        ))}
      </figcaption>
    </figure>
  );
}

function Table({ rows }: { rows: Row[] }) {
  const words = accountText.links.figures;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section className="days" tabIndex={0} aria-label={words.table}>
      <table>
        <thead>
          <tr>
            <th scope="col">{words.day}</th>
            {COLUMNS.map((name) => (
              <th key={name} scope="col">
                {words.columns[name]}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.day}>
              <th scope="row">{nameOf(row)}</th>
              {COLUMNS.map((name) => (
                <td key={name}>{name.endsWith('_seconds') ? formatDuration(row[name] * 1000) : row[name]}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
