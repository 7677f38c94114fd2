import { EyeOff, MessageSquare, Phone as PhoneIcon } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { fill, type Message, text } from '../../text/text.ts';
import { Caveat } from '../../views/common/caveat.tsx';
import type { Visit } from './visit.ts';

interface Props {
  visit: Visit;
  /** Of the last call. */
  ending: Message | undefined;
  opening: boolean | undefined;
  /** The large button must then not be the one that makes a sound. */
  wrote: boolean | undefined;
  onDial(textOnly: boolean): void;
  /** What must be read before the buttons. */
  children: ReactNode;
}

/** The card from which a guest calls or writes. */
export function Start({
  visit: { greeting, page },
  ending,
  opening,
  wrote: choseText,
  onDial,
  children,
}: Props) {
  const { guest } = text;
  // The buttons keep their places until the attempt is over.
  const wrote = Boolean(ending && choseText);
  // Not a button: a second press of the key that hung up must not call again.
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (ending) heading.current?.focus();
  }, [ending]);
  const callLabel = ending && !wrote ? guest.again : guest.call;
  const writeLabel = wrote ? guest.writeAgain : guest.write;
  return (
    <section className="card start stack centred">
      <div className="stack tight">
        {page?.logo && <img className="owners-logo" src={page.logo} alt="" />}
        <h1 ref={heading} tabIndex={-1} aria-describedby="lead">
          {ending?.title ?? (greeting ? fill(guest.title, { greeting }) : guest.untitled)}
        </h1>
        <p id="lead" className="muted">
          {ending?.detail ?? guest.lead}
        </p>
      </div>
      {page?.text && <p className="owners-text">{page.text}</p>}
      {!ending && <Caveat icon={EyeOff} {...guest.privateWindow} />}
      {children}
      <div className="stack tight">
        {[wrote, !wrote].map((textOnly, place) => (
          <button
            key={String(textOnly)}
            type="button"
            className={place === 0 ? 'button primary' : 'button'}
            aria-disabled={opening}
            onClick={() => onDial(textOnly)}
          >
            {textOnly ? <MessageSquare size={22} /> : <PhoneIcon size={22} />}
            {textOnly ? writeLabel : callLabel}
          </button>
        ))}
      </div>
      <small>{guest.microphone}</small>
    </section>
  );
}
