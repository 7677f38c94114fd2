import { Eye, EyeOff, Globe, Lock } from 'lucide-react';
import type { CallState } from '../phone/call-state.ts';
import { exposureOf, type Observer } from '../phone/exposure.ts';
import { text } from '../text/en.ts';
import { SentMessages } from './sent-messages.tsx';

const words = text.exposure;

export function ExposurePanel({ call, home }: { call: CallState; home: string }) {
  const domains: Partial<Record<Observer, string>> = { home, peerHome: call.peer.domain };
  return (
    <section className="exposure stack">
      <div className="heading">
        <h2>{words.title}</h2>
        <code>{call.mode}</code>
      </div>
      <ol className="path">
        {exposureOf(call, home).map(({ observer, you, them }) => (
          <li key={observer}>
            <p>
              <strong>{words[observer]}</strong> <small>{domains[observer]}</small>
            </p>
            <Fact seen={you}>{words.you(you)}</Fact>{' '}
            {observer !== 'peer' && <Fact seen={them}>{words.them(them)}</Fact>}
          </li>
        ))}
      </ol>
      <p className="caveat">
        <Lock size={16} />
        <span>
          <strong>{words.speech.title}</strong> {words.speech.detail}
        </span>
      </p>
      <p className="caveat">
        <Globe size={16} />
        <span>
          <strong>{words.addresses.title}</strong> {words.addresses.detail}
        </span>
      </p>
      <SentMessages sent={call.sent} />
    </section>
  );
}

function Fact({ seen, children }: { seen: boolean; children: string }) {
  return (
    <span className={seen ? 'chip seen' : 'chip'}>
      {seen ? <Eye size={14} /> : <EyeOff size={14} />}
      {children}
    </span>
  );
}
