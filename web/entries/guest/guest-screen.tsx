import { Phone as PhoneIcon } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState, useSyncExternalStore } from 'react';
import type { Link } from '../../../shared/links/link.ts';
import { playTone } from '../../phone/media/tones.ts';
import { text } from '../../text/en.ts';
import { guest } from '../../text/en-guest.ts';
import type { Message } from '../../text/message.ts';
import { CallScreen } from '../../views/call/call-screen.tsx';
import { RecordsCaveat } from '../../views/call/records.tsx';
import { Speaker } from '../../views/call/speaker.tsx';
import { UnconfirmedTexts } from '../../views/call/unconfirmed.tsx';
import { Notice } from '../../views/common/notice.tsx';
import { Page } from '../../views/common/page.tsx';
import { singleClick } from '../../views/common/single-click.ts';
import { endingOf } from './endings.ts';
import { Facts } from './facts.tsx';
import { GuestPhone } from './guest-phone.ts';

interface Props {
  link: Link;
  greeting: string;
  recordDays: number | undefined;
}

export function GuestScreen({ link, greeting, recordDays }: Props) {
  const [phone] = useState(() => new GuestPhone(link, greeting || guest.unnamed, recordDays));
  const state = useSyncExternalStore(phone.subscribe, () => phone.state);
  const { call, failure, opening } = state;
  const phase = call?.phase === 'ended' ? undefined : call?.phase;
  const ahead = phase === 'ringing' ? state.ahead : undefined;
  const waits = ahead !== undefined;

  useEffect(
    () => (phase === 'ringing' ? playTone(waits ? 'waiting' : 'ringback') : undefined),
    [phase, waits],
  );
  useEffect(() => {
    const leave = () => phone.leave();
    addEventListener('pagehide', leave);
    return () => {
      removeEventListener('pagehide', leave);
      leave();
    };
  }, [phone]);

  const records = <RecordsCaveat kind="guest" domain={link.domain} days={call?.recordDays ?? recordDays} />;
  const status = (
    <span role="status" className="status" data-status={phase}>
      {waits ? guest.waiting.status : phase && text.status[phase]}
    </span>
  );
  return (
    <Page
      tools={status}
      banners={waits && <Notice {...guest.waiting.notice(ahead)} />}
      footer=""
      wide={phase !== undefined}
    >
      {phase ? (
        <CallScreen state={state} phone={phone} home={link.domain}>
          {call?.words && <Words words={call.words} />}
          <Facts domain={link.domain}>{records}</Facts>
        </CallScreen>
      ) : (
        <>
          <Start
            greeting={greeting}
            ending={(call || failure) && endingOf(call ?? { failure })}
            opening={opening}
            onCall={() => phone.dial()}
          >
            {records}
          </Start>
          {call && <UnconfirmedTexts call={call} />}
          <Facts domain={link.domain} />
        </>
      )}
      <Speaker stream={state.remote} />
    </Page>
  );
}

interface StartProps {
  greeting: string;
  /** Of the last call. */
  ending: Message | undefined;
  opening: boolean | undefined;
  onCall(): void;
  /** What must be read before the button. */
  children: ReactNode;
}

function Start({ greeting, ending, opening, onCall, children }: StartProps) {
  // Not the button: a second press of the key that hung up must not call again.
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (ending) heading.current?.focus();
  }, [ending]);
  return (
    <section className="card start stack centred">
      <div className="stack tight">
        <h1 ref={heading} tabIndex={-1} aria-describedby="lead">
          {ending?.title ?? guest.title(greeting)}
        </h1>
        <p id="lead" className="muted">
          {ending?.detail ?? guest.lead}
        </p>
      </div>
      {children}
      <button type="button" className="button primary" aria-disabled={opening} onClick={singleClick(onCall)}>
        <PhoneIcon size={24} />
        {ending ? guest.again : guest.call}
      </button>
      {!ending && <small>{guest.microphone}</small>}
    </section>
  );
}

/** The link has vouched for the key already, but whoever answers may ask all the same. */
function Words({ words }: { words: string[] }) {
  return (
    <details className="messages asked-words">
      <summary>{guest.words.title}</summary>
      <p className="words" lang="en" translate="no">
        {words.join(' ')}
      </p>
      <small>{guest.words.lead}</small>
    </details>
  );
}
