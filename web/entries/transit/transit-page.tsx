import { useId } from 'react';
import { Tilde } from '../../views/common/page.tsx';
import { CallCard } from './call-card.tsx';
import { type Call, callsIn } from './calls.ts';
import { EntryView } from './entry-view.tsx';
import { RelayChain } from './relay-chain.tsx';
import { transit as words } from './text.ts';
import { useFeed } from './use-feed.ts';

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
          {words.status[connection]}
        </span>
      </header>
      <main>
        <div className="intro stack tight">
          <h1>{words.title}</h1>
          <p className="muted">{words.lead}</p>
          <ol className="path" aria-label={words.path}>
            <li>minitrue.test</li>
            <li aria-current="location">{words.here}</li>
            <li>miniluv.test</li>
          </ol>
        </div>
        <RelayChain />
        <EntryView />
        {calls.length === 0 ? (
          <FirstSteps />
        ) : (
          <div className="columns">
            <Column {...words.sealed} calls={calls.filter(({ mode }) => mode !== 'plain')} />
            <Column {...words.plain} calls={calls.filter(({ mode }) => mode === 'plain')} />
          </div>
        )}
      </main>
      <footer>{words.footer}</footer>
    </div>
  );
}

function FirstSteps() {
  return (
    <section className="card stack first-steps">
      <h2>{words.firstSteps.title}</h2>
      <ol>
        {words.firstSteps.steps.map((step) => (
          <li key={step}>{step}</li>
        ))}
      </ol>
    </section>
  );
}

/** `vacancy` says how to fill the column. */
function Column({ title, calls, vacancy }: { title: string; calls: Call[]; vacancy: string }) {
  const id = useId();
  return (
    <section className="stack" aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      {calls.length === 0 && <p className="vacancy muted">{vacancy}</p>}
      {calls.map((call, i) => (
        <CallCard key={call.id} call={call} newest={i === 0} />
      ))}
    </section>
  );
}
