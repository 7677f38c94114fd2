import { Eye, EyeOff, Globe, Lock, LockOpen, Video } from 'lucide-react';
import { isAtEntry } from '../../base/homes.ts';
import type { CallState } from '../../phone/call/call-state.ts';
import { exposureOf, type Observer } from '../../phone/call/exposure.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { Caveat } from '../common/caveat.tsx';
import { CallDetails } from './call-details.tsx';
import { KeysPanel } from './keys-panel.tsx';
import { RecordsCaveat } from './records.tsx';

interface Props {
  call: CallState;
  home: string;
  onCompared(): Promise<void>;
}

export function ExposurePanel({ call, home, onCompared }: Props) {
  const speech = call.peer.link ? accountText.links.call.speech : accountText.exposure.speech[speechOf(call)];
  const place = isAtEntry()
    ? fill(accountText.entry.place, { entry: location.host })
    : accountText.exposure.place[call.path ?? 'pending'];
  const video = accountText.exposure.video[call.inCall.pictures.length > 0 ? 'on' : 'off'];
  const domains: Partial<Record<Observer, string>> = {
    visited: call.visited,
    home,
    peerHome: call.peer.domain,
  };
  return (
    <section className="exposure stack">
      {call.words && <KeysPanel call={call} onCompared={onCompared} />}
      <h2>{accountText.exposure.title}</h2>
      <ol className="path">
        {exposureOf(call, home).map(({ observer, you, them }) => (
          <li key={observer}>
            <p>
              <strong>{accountText.exposure[observer]}</strong> <small>{domains[observer]}</small>
            </p>
            <Fact seen={you}>{accountText.exposure.you[you ? 'seen' : 'hidden']}</Fact>{' '}
            {observer !== 'peer' && (
              <Fact seen={them}>{accountText.exposure.them[them ? 'seen' : 'hidden']}</Fact>
            )}
          </li>
        ))}
      </ol>
      <Caveat icon={call.endToEnd ? Lock : LockOpen} {...speech} />
      {call.inCall.accepts.includes('video') && <Caveat icon={Video} {...video} />}
      <Caveat icon={Globe} {...place} />
      <RecordsCaveat contents={accountText.records.home} domain={home} days={call.recordDays} />
      <RecordsCaveat
        contents={accountText.records.peer}
        domain={call.peer.domain}
        days={call.peer.recordDays}
      />
      <CallDetails call={call} />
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
