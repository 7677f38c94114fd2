import { EyeOff, Globe, History, Lock, type LucideIcon } from 'lucide-react';
import { guest } from '../text/en-guest.ts';
import type { Message } from '../text/message.ts';

const { facts } = guest;

export function Facts({ domain }: { domain: string }) {
  return (
    <section className="exposure stack">
      <h2>{facts.title}</h2>
      <Fact icon={Lock} {...facts.speech} />
      <Fact icon={EyeOff} {...facts.name} />
      <Fact icon={Globe} {...facts.server(domain)} />
      <Traces />
    </section>
  );
}

export const Traces = () => <Fact icon={History} {...facts.traces} />;

function Fact({ icon: Icon, title, detail }: Message & { icon: LucideIcon }) {
  return (
    <p className="caveat">
      <Icon size={18} />
      <span>
        <strong>{title}</strong> {detail}
      </span>
    </p>
  );
}
