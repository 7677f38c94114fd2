import { type LucideIcon, Mic, MicOff, Phone as PhoneIcon, PhoneOff } from 'lucide-react';
import { type ComponentProps, useEffect, useRef, useState } from 'react';
import type { CallState } from '../phone/call-state.ts';
import type { Phone } from '../phone/phone.ts';
import { text } from '../text/en.ts';
import { DirectQuestion } from './direct-question.tsx';
import { formatDuration } from './duration.ts';
import { FailureNotice } from './notice.tsx';
import { Tilde } from './page.tsx';

const words = text.call;

export function CallPanel({ call, phone }: { call: CallState; phone: Phone }) {
  const { peer, phase, muted, connectedAt, failure, obstacle } = call;
  const incoming = call.direction === 'incoming' && phase === 'ringing';

  // The name takes the focus rather than a button: a key meant for the dialler must not answer a call.
  const name = useRef<HTMLHeadingElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: answering removes the focused button
  useEffect(() => name.current?.focus(), [incoming]);

  return (
    <section className="card call" data-phase={phase}>
      <div className="portrait" aria-hidden="true">
        {peer.user ? [...peer.user][0]?.toUpperCase() : <Tilde />}
      </div>
      <div className="who">
        <h1 ref={name} tabIndex={-1}>
          {peer.user ?? words.hidden}
          <small>{peer.user ? `@${peer.domain}` : ` ${words.from(peer.domain)}`}</small>
        </h1>
        {!peer.verified && <p className="chip seen">{words.unverified}</p>}
        {call.path === 'direct' && <p className="chip seen">{words.direct}</p>}
        {!call.endToEnd && <p className="chip seen">{words.notEndToEnd}</p>}
        {peer.trust && (
          <p className={peer.trust === 'unproven' ? 'chip seen' : 'chip'}>{text.trust[peer.trust]}</p>
        )}
        <p className="clock">
          {connectedAt && <Timer since={connectedAt} />}
          {muted && <span className="chip seen">{words.muted}</span>}
        </p>
      </div>
      {obstacle && <FailureNotice failure={obstacle} onTrust={(change) => phone.acceptKey(change)} />}
      {call.lack && <DirectQuestion lack={call.lack} onAgree={() => phone.goDirect()} />}
      {failure && <FailureNotice failure={failure} />}
      {/* "Hang up" does not take the place of "Answer", where a double click would find it. */}
      {incoming ? (
        <div className="controls" key="ringing">
          <Control kind="end" icon={PhoneOff} label={words.decline} onClick={() => phone.hangUp()} />
          {!obstacle && (
            <Control kind="accept" icon={PhoneIcon} label={words.answer} onClick={() => phone.answer()} />
          )}
        </div>
      ) : (
        <div className="controls" key="talking">
          <Control kind="end" icon={PhoneOff} label={words.hangUp} onClick={() => phone.hangUp()} />
          <Control
            kind="toggle"
            icon={muted ? MicOff : Mic}
            label={words.mute}
            aria-pressed={muted}
            onClick={() => phone.mute(!muted)}
          />
        </div>
      )}
    </section>
  );
}

interface ControlProps extends ComponentProps<'button'> {
  kind: 'accept' | 'end' | 'toggle';
  icon: LucideIcon;
  label: string;
}

function Control({ kind, icon: Icon, label, ...button }: ControlProps) {
  return (
    <button type="button" className={`control ${kind}`} {...button}>
      <span>
        <Icon size={26} />
      </span>
      {label}
    </button>
  );
}

function Timer({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setTimeout(() => setNow(Date.now()), 1000 - ((now - since) % 1000));
    return () => clearTimeout(timer);
  }, [now, since]);
  return <span role="timer">{formatDuration(now - since)}</span>;
}
