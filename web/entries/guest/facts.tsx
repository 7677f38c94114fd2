import { EyeOff, Globe, History, Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { guest } from '../../text/en-guest.ts';
import { Caveat } from '../../views/common/caveat.tsx';

const { facts } = guest;

export function Facts({ domain, children }: { domain: string; children?: ReactNode }) {
  return (
    <section className="exposure stack">
      <h2>{facts.title}</h2>
      <Caveat icon={Lock} {...facts.speech} />
      <Caveat icon={EyeOff} {...facts.name} />
      <Caveat icon={Globe} {...facts.server(domain)} />
      {children}
      <Traces />
    </section>
  );
}

export const Traces = () => <Caveat icon={History} {...facts.traces} />;
