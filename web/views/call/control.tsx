import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

interface Props extends ComponentProps<'button'> {
  kind?: 'accept' | 'end' | 'toggle';
  icon: LucideIcon;
  label: string;
}

/** A round button with its name beneath. */
export function Control({ kind = 'toggle', icon: Icon, label, ...button }: Props) {
  return (
    <button type="button" className={`control ${kind}`} {...button}>
      <span>
        <Icon size={kind === 'toggle' ? 22 : 24} strokeWidth={1.75} />
      </span>
      {label}
    </button>
  );
}
