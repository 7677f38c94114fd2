import type { LucideIcon } from 'lucide-react';
import type { Message } from '../../text/text.ts';

/** One thing that a call hides or shows. The detail may go on with the title's sentence. */
export function Caveat({ icon: Icon, title, detail }: Message & { icon: LucideIcon }) {
  return (
    <p className="caveat">
      <Icon size={16} />
      <span>
        <strong>{title}</strong> {detail}
      </span>
    </p>
  );
}
