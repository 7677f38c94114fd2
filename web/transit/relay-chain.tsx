import { useEffect, useId, useState } from 'react';
import { DEMO_RELAYS_PATH, type DemoRelay } from '../../shared/demo.ts';

const POLL_MS = 500;

const ROLES: Record<DemoRelay['role'], { title: string; knows: string; blind: string }> = {
  access: {
    title: 'Access relay',
    knows: 'its own browser’s address, and the exit.',
    blind: 'a name, or where the other person is.',
  },
  middle: {
    title: 'Middle relay',
    knows: 'its neighbours, and the exit. It keeps nothing for a call.',
    blind: 'a name, or either person’s address.',
  },
  exit: {
    title: 'Shared exit',
    knows: 'its neighbours, and a sealed route back to each side.',
    blind: 'a name, or either person’s address or access relay.',
  },
};

const count = new Intl.NumberFormat();

function useRelays(): DemoRelay[] {
  const [relays, setRelays] = useState<DemoRelay[]>([]);
  useEffect(() => {
    const read = () =>
      fetch(DEMO_RELAYS_PATH)
        .then((response) => response.json())
        // Old figures must not pass for live ones. The page's status says that the demo has stopped.
        .then(setRelays, () => setRelays([]));
    void read();
    const timer = setInterval(read, POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return relays;
}

export function RelayChain() {
  const relays = useRelays();
  const id = useId();
  if (relays.length === 0) return null;
  return (
    <section className="stack" aria-labelledby={id}>
      <div className="intro stack tight">
        <h2 id={id}>What each relay knows</h2>
        <p className="muted">
          Speech takes another way, through five relays that cannot listen to it. The figures are the relays’
          own counters.
        </p>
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
  const { title, knows, blind } = ROLES[relay.role];
  const figures = {
    'Browser addresses': relay.browsers,
    'Sealed routes': relay.routes,
    Packets: relay.packets,
    ...(relay.role === 'exit' && { 'Route refreshes': relay.refreshes }),
  };
  return (
    <li className="card" data-role={relay.role} aria-label={`${title} ${relay.address}`}>
      <div>
        <h3>{title}</h3>
        <code>{relay.address}</code> <small>{relay.domain}</small>
      </div>
      <p>
        <strong>Knows</strong> {knows}
      </p>
      <p>
        <strong>Never learns</strong> {blind}
      </p>
      <dl>
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{count.format(value)}</dd>
          </div>
        ))}
      </dl>
      <small>Linked to {relay.neighbours.join(' and ') || 'nothing'}</small>
    </li>
  );
}
