import { CalendarClock, EyeOff, Mail, MessageSquare, Phone as PhoneIcon } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { fill, type Message, text } from '../../text/text.ts';
import { Caveat } from '../../views/common/caveat.tsx';
import { type Choice, canLeave } from './choice.ts';
import { EmergencyNumbers, Fallback, LineState, LineText } from './line.tsx';
import { LowDataChoice } from './low-data.tsx';
import type { Visit } from './visit.ts';

export interface StartProps {
  visit: Visit;
  onShow(screen: 'write' | 'words'): void;
  /** Asks again whether the line is open. */
  refresh(): void;
  /** It waits for the rest of the page. */
  awaited?: Choice | undefined;
  /** Why the buttons may not work. */
  notice?: ReactNode;
}

interface Props extends StartProps {
  /** Of the last call. */
  ending?: Message | undefined;
  /** The guest reached nobody, or cannot call. A message then comes first. */
  isStuck?: boolean;
  /** What must be read before the buttons. */
  children: ReactNode;
  /** The buttons that place a call. */
  dial?: (hasPrimary: boolean) => ReactNode;
}

/** The card from which a guest calls, writes or leaves a message. */
export function Start({ visit, onShow, awaited, ending, children, refresh, ...props }: Props) {
  const { greeting, page, messages, line } = visit;
  const { guest } = text;
  const isClosed = line?.state === 'closed';
  const isBusy =
    line?.state === 'uncovered' || ending === guest.endings.busy || ending === guest.endings.unanswered;
  const isStuck = props.isStuck || isClosed || isBusy;
  const needsOtherHelp = isStuck || Boolean(props.notice);
  const dial = isClosed ? undefined : props.dial;
  // Not a button: a second press of the key that hung up must not call again.
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (ending) heading.current?.focus();
  }, [ending]);
  const leavesFirst = isStuck && canLeave(messages);
  const leave = canLeave(messages) && (
    <button
      type="button"
      className={leavesFirst ? 'button primary' : 'button'}
      onClick={() => onShow('write')}
    >
      <Mail size={22} />
      {awaited === 'write' ? guest.loading : text.messages.leave}
    </button>
  );
  return (
    <section className="card start stack centred">
      <div className="stack tight">
        {page?.hasLogo && (
          <div className="logo-space">
            {page.logo && <img className="owners-logo" src={page.logo} alt="" />}
          </div>
        )}
        <h1 ref={heading} tabIndex={-1} aria-describedby="lead">
          {ending?.title ??
            (greeting
              ? fill(guest.title, { greeting })
              : props.dial
                ? guest.untitled
                : text.messages.untitled)}
        </h1>
        <p id="lead" className="muted">
          {ending?.detail ?? guest.lead} {ending && leavesFirst && text.messages.instead}
        </p>
      </div>
      {line && (!ending || isClosed) && <LineState line={line} />}
      <LineText line={line} occasion={isClosed ? 'closed' : isBusy ? 'busy' : 'open'} />
      {needsOtherHelp && <EmergencyNumbers line={line} />}
      {page?.text && <p className="owners-text">{page.text}</p>}
      {visit.isStale && <Caveat icon={CalendarClock} {...guest.stale} />}
      {!ending && <Caveat icon={EyeOff} {...guest.privateWindow} />}
      {dial && children}
      {props.notice}
      <div className="stack tight">
        {leavesFirst && leave}
        {dial?.(!leavesFirst)}
        {!leavesFirst && leave}
        {needsOtherHelp && <Fallback visit={visit} />}
        {isClosed && props.dial && (
          <button type="button" className="button quiet" onClick={refresh}>
            {guest.line.again}
          </button>
        )}
        {messages && (
          <button type="button" className="button quiet" onClick={() => onShow('words')}>
            {awaited === 'words' ? guest.loading : text.messages.check}
          </button>
        )}
      </div>
      {dial ? <small>{guest.microphone}</small> : !props.dial && children}
      {dial && <LowDataChoice />}
      {!needsOtherHelp && <EmergencyNumbers line={line} />}
    </section>
  );
}

interface DialProps {
  hasPrimary: boolean;
  hasEnded?: boolean;
  opening: boolean | undefined;
  /** The first button must then not be the one that makes a sound. */
  choseText: boolean | undefined;
  onDial(textOnly: boolean): void;
}

export function DialButtons({ hasPrimary, hasEnded, opening, choseText, onDial }: DialProps) {
  const { guest } = text;
  // The buttons keep their places until the attempt is over.
  const wrote = Boolean(hasEnded && choseText);
  const callLabel = hasEnded && !wrote ? guest.again : guest.call;
  const writeLabel = wrote ? guest.writeAgain : guest.write;
  return [wrote, !wrote].map((textOnly, place) => (
    <button
      key={String(textOnly)}
      type="button"
      className={place === 0 && hasPrimary ? 'button primary' : 'button'}
      aria-disabled={opening}
      onClick={() => opening || onDial(textOnly)}
    >
      {textOnly ? <MessageSquare size={22} /> : <PhoneIcon size={22} />}
      {opening && textOnly === choseText ? guest.loading : textOnly ? writeLabel : callLabel}
    </button>
  ));
}
