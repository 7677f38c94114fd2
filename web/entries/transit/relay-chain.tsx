import { useId } from 'react';
import { DEMO_RELAYS_PATH, type DemoRelay } from '../../../shared/api/demo.ts';
import { transit } from './text.ts';
import { useFigures } from './use-figures.ts';

const words = transit.relays;
const count = new Intl.NumberFormat();

export function RelayChain() {
  const relays = useFigures<DemoRelay[]>(DEMO_RELAYS_PATH) ?? [];
  const id = useId();
  if (relays.length === 0) return null;
  return (
    <section className="stack" aria-labelledby={id}>
      <div className="intro stack tight">
        <h2 id={id}>{words.title}</h2>
        <p className="muted">{words.lead}</p>
      </div>
      <ol className="chain">
        {relays.map((relay) => (
          <RelayCard key={relay.address} relay={relay} />
        ))}
      </ol>
    </section>
  );
}

function RelayCard({ relay }: { relay: DemoRelay }) {
  const { title, knows, blind } = words.roles[relay.role];
  const figures = {
    [words.browsers]: relay.browsers,
    [words.routes]: relay.routes,
    [words.packets]: relay.packets,
    ...(relay.role === 'exit' && { [words.refreshes]: relay.refreshes }),
  };
  return (
    <li className="card" data-role={relay.role} aria-label={`${title} ${relay.address}`}>
      <div>
        <h3>{title}</h3>
        <code>{relay.address}</code> <small>{relay.domain}</small>
      </div>
      <p>
        <strong>{words.knows}</strong> {knows}
      </p>
      <p>
        <strong>{words.blind}</strong> {blind}
      </p>
      <dl>
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{count.format(value)}</dd>
          </div>
        ))}
      </dl>
      <small>{words.linked(relay.neighbours)}</small>
    </li>
  );
}
