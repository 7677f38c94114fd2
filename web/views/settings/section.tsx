import { type ReactNode, useId } from 'react';

interface Props {
  title: string;
  lead?: string;
  children: ReactNode;
}

/** One card of the settings. It is also the group of any radio buttons in it. */
export function SettingsSection({ title, lead, children }: Props) {
  const id = useId();
  return (
    <fieldset className="card setting" aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      {lead && <small>{lead}</small>}
      {children}
    </fieldset>
  );
}
