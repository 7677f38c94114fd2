import { Globe } from 'lucide-react';
import { fill, text } from '../../text/text.ts';
import { Caveat } from './caveat.tsx';

/** Who sees what, on a page that came from an entry. */
export const EntryCaveat = ({ domain }: { domain: string }) => (
  <Caveat icon={Globe} {...fill(text.guest.facts.entry, { entry: location.host, domain })} />
);
