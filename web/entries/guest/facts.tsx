import { Clock, DoorOpen, EyeOff, Globe, History, Lock, MailOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { fill, text } from '../../text/text.ts';
import { Caveat } from '../../views/common/caveat.tsx';
import { EntryCaveat } from '../../views/common/entry-caveat.tsx';
import { isThroughOnion, type Visit } from './visit.ts';

export function Facts({ visit: { link, isShort }, children }: { visit: Visit; children?: ReactNode }) {
  const { facts } = text.guest;
  return (
    <section className="exposure stack">
      <h2>{facts.title}</h2>
      <Caveat icon={Lock} {...(isShort ? facts.shortAddress : facts.speech)} />
      <Caveat icon={EyeOff} {...facts.name} />
      {link.homeKey ? (
        <EntryCaveat domain={link.domain} />
      ) : (
        <Caveat icon={Globe} {...fill(facts.server, { domain: link.domain })} />
      )}
      {children}
      <Exit />
      <Traces />
    </section>
  );
}

export function MessageFacts({ visit: { link, isShort, messages } }: { visit: Visit }) {
  const { facts } = text.messages;
  return (
    <section className="exposure stack">
      <h2>{text.guest.facts.title}</h2>
      <Caveat icon={Lock} {...(isShort ? facts.shortAddress : facts.sealed)} />
      {link.homeKey ? (
        <EntryCaveat domain={link.domain} />
      ) : (
        <Caveat
          icon={Globe}
          {...fill(isThroughOnion() ? facts.onion : facts.server, { domain: link.domain })}
        />
      )}
      {messages && <Caveat icon={Clock} {...fill(facts.kept, { days: messages.keepDays })} />}
      <Caveat icon={MailOpen} {...facts.replies} />
      <Exit />
      <Traces />
    </section>
  );
}

const Exit = () => <Caveat icon={DoorOpen} {...text.guest.facts.exit} />;

export const Traces = () => <Caveat icon={History} {...text.guest.facts.traces} />;
