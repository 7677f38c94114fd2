import { ShieldCheck } from 'lucide-react';
import type { CallState } from '../../phone/call/call-state.ts';
import { accountText } from '../../text/account-text.ts';
import { SaveButton } from '../common/failure-notice.tsx';
import { FourWords, WordsIfAsked } from './four-words.tsx';

export function KeysPanel({ call, onCompared }: { call: CallState; onCompared(): Promise<void> }) {
  const { keys } = accountText;
  if (call.peer.link) return <WordsIfAsked call={call} {...keys.guest} />;
  return (
    <section className="keys stack tight">
      <h2>{keys.title}</h2>
      <FourWords call={call} />
      {call.compared ? (
        <>
          <p className="chip">
            <ShieldCheck size={14} />
            {keys.compared}
          </p>
          {call.peer.trust !== 'verified' && <small role="alert">{keys.once}</small>}
        </>
      ) : (
        <>
          <small>{keys.lead}</small>
          <SaveButton label={keys.match} save={onCompared} />
        </>
      )}
    </section>
  );
}
