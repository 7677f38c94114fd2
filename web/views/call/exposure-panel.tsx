import { Eye, EyeOff, Globe, Lock, LockOpen, Video } from 'lucide-react';
import type { CallState } from '../../phone/call/call-state.ts';
import { exposureOf, type Observer } from '../../phone/call/exposure.ts';
import { text } from '../../text/en.ts';
import { callText } from '../../text/en-call.ts';
import { links } from '../../text/en-links.ts';
import { Caveat } from '../common/caveat.tsx';
import { KeysPanel } from './keys-panel.tsx';
import { RecordsCaveat } from './records.tsx';
import { SentMessages } from './sent-messages.tsx';

const words = text.exposure;

interface Props {
  call: CallState;
  home: string;
  onCompared(): Promise<void>;
}

export function ExposurePanel({ call, home, onCompared }: Props) {
  const speech = call.peer.link ? links.call.speech : words.speech[speechOf(call)];
  const place = words.place[call.path ?? 'pending'];
  const video = callText.exposure[call.inCall.pictures.length > 0 ? 'on' : 'off'];
  const domains: Partial<Record<Observer, string>> = {
    visited: call.visited,
    home,
    peerHome: call.peer.domain,
  };
  return (
    <section className="exposure stack">
      {call.words && <KeysPanel call={call} onCompared={onCompared} />}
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
      <Caveat icon={call.endToEnd ? Lock : LockOpen} {...speech} />
      {call.inCall.accepts.includes('video') && <Caveat icon={Video} {...video} />}
      <Caveat icon={Globe} {...place} />
      <RecordsCaveat kind="home" domain={home} days={call.recordDays} />
      <RecordsCaveat kind="peer" domain={call.peer.domain} days={call.peer.recordDays} />
      <SentMessages sent={call.sent} />
    </section>
  );
}

function speechOf({ endToEnd, compared, peer }: CallState) {
  if (!endToEnd) return 'transport';
  if (compared || peer.trust === 'verified') return 'verified';
  return peer.trust === 'pinned' ? 'pinned' : 'unverified';
}

function Fact({ seen, children }: { seen: boolean; children: string }) {
  return (
    <span className={seen ? 'chip seen' : 'chip'}>
      {seen ? <Eye size={14} /> : <EyeOff size={14} />}
      {children}
    </span>
  );
}
