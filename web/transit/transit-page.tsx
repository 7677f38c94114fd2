import { useId } from 'react';
import { Tilde } from '../views/page.tsx';
import { CallCard } from './call-card.tsx';
import { type Call, callsIn } from './calls.ts';
import { RelayChain } from './relay-chain.tsx';
import { type Connection, useFeed } from './use-feed.ts';

const STATUS: Record<Connection, string> = {
  connecting: 'Connecting',
  live: 'Live',
  reconnecting: 'Is the demo running?',
};

export function TransitPage() {
  const { history, connection } = useFeed();
  const calls = callsIn(history);
  return (
    <div className="page transit">
      <header>
        <span className="logo">
          <Tilde />
          Sotto
        </span>
        <span role="status" className="status" data-status={connection}>
          {STATUS[connection]}
        </span>
      </header>
      <main>
        <div className="intro stack tight">
          <h1>What the proxy in the middle sees</h1>
          <p className="muted">
            Every call between the two domains passes through this SIP proxy. It reads each message, as any
            carrier could, but it holds no key of either domain.
          </p>
          <ol className="path" aria-label="The path of a call">
            <li>minitrue.test</li>
            <li aria-current="location">this proxy</li>
            <li>miniluv.test</li>
          </ol>
        </div>
        <RelayChain />
        {calls.length === 0 ? (
          <FirstSteps />
        ) : (
          <div className="columns">
            <Column title="PrivaSIP" calls={calls.filter(({ mode }) => mode !== 'plain')}>
              In the caller’s settings, choose any mode that hides a name, and call again.
            </Column>
            <Column title="Plain SIP" calls={calls.filter(({ mode }) => mode === 'plain')}>
              To compare, choose the mode “plain” in the caller’s settings, and call again.
            </Column>
          </div>
        )}
      </main>
      <footer>Speech does not pass through the proxy. Only recent messages are kept.</footer>
    </div>
  );
}

function FirstSteps() {
  return (
    <section className="card stack first-steps">
      <h2>No calls yet</h2>
      <ol>
        <li>
          Open the two invitations that <code>sotto demo</code> printed, each in its own tab.
        </li>
        <li>Call one address from the other. The call appears here as it rings.</li>
        <li>Choose the mode “plain” in the caller’s settings, call again, and compare.</li>
      </ol>
    </section>
  );
}

/** `children` says how to fill the column. */
function Column({ title, calls, children }: { title: string; calls: Call[]; children: string }) {
  const id = useId();
  return (
    <section className="stack" aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      {calls.length === 0 && <p className="vacancy muted">{children}</p>}
      {calls.map((call, i) => (
        <CallCard key={call.id} call={call} newest={i === 0} />
      ))}
    </section>
  );
}
