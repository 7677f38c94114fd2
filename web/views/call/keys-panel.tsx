import { ShieldCheck } from 'lucide-react';
import type { CallState } from '../../phone/call/call-state.ts';
import { text } from '../../text/en.ts';
import { SaveButton } from '../common/notice.tsx';

const labels = text.keys;

export function KeysPanel({ call, onCompared }: { call: CallState; onCompared(): Promise<void> }) {
  const { words = [], compared, frames } = call;
  const figures = {
    [labels.used]: frames?.keys ?? 0,
    [labels.window]: labels.milliseconds(frames?.windowMs),
    [labels.dropped]: frames?.dropped ?? 0,
  };
  return (
    <section className="keys stack tight">
      <h2>{labels.title}</h2>
      {/* Both people must read the same words, whatever language their browsers would show. */}
      <p className="words" lang="en" translate="no">
        {words.join(' ')}
      </p>
      {compared ? (
        <p className="chip">
          <ShieldCheck size={14} />
          {labels.compared}
        </p>
      ) : (
        <>
          <small>{labels.lead}</small>
          <SaveButton label={labels.match} save={onCompared} />
        </>
      )}
      <dl>
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
