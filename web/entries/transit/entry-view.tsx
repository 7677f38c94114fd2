import { useId } from 'react';
import { DEMO_ENTRY_PATH, type DemoEntry } from '../../../shared/api/demo.ts';
import { transit } from './text.ts';
import { useFigures } from './use-figures.ts';

const words = transit.entry;
const count = new Intl.NumberFormat();

export function EntryView() {
  const entry = useFigures<DemoEntry | null>(DEMO_ENTRY_PATH);
  const id = useId();
  if (!entry) return null;
  return (
    <section className="stack" aria-labelledby={id}>
      <div className="intro stack tight">
        <h2 id={id}>{words.title}</h2>
        <p className="muted">{words.lead(entry.url)}</p>
      </div>
      {entry.channels.length === 0 && <p className="vacancy muted">{words.vacancy}</p>}
      <ul className="chain channels">
        {entry.channels.map(({ address, home, since, bytesUp, bytesDown }) => (
          <li key={`${home} ${since}`} className="card">
            <h3>{words.channel(address, home)}</h3>
            <p>
              {words.traffic(
                new Date(since).toLocaleTimeString(),
                count.format(bytesUp),
                count.format(bytesDown),
              )}
            </p>
          </li>
        ))}
      </ul>
      <small>{words.relay(entry.browsers, count.format(entry.packets))}</small>
    </section>
  );
}
