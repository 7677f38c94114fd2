import { DoorOpen, EyeOff, Globe, History, Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { fill, text } from '../../text/text.ts';
import { Caveat } from '../../views/common/caveat.tsx';
import { EntryCaveat } from '../../views/common/entry-caveat.tsx';
import type { Visit } from './visit.ts';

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

export const Exit = () => <Caveat icon={DoorOpen} {...text.guest.facts.exit} />;

export const Traces = () => <Caveat icon={History} {...text.guest.facts.traces} />;
