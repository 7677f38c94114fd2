import { ScrollText } from 'lucide-react';
import type { CallRecords } from '../../phone/call/call-state.ts';
import { fill, type Message, text } from '../../text/text.ts';
import { Caveat } from '../common/caveat.tsx';

/** `contents` is what a record holds. That differs for the domain's own user, another domain's, and a guest. */
export const recordsMessage = ({ domain, days }: CallRecords, contents: string): Message => ({
  title: fill(text.records.title, { domain, days }),
  detail: contents,
});

export function RecordsCaveat({
  contents,
  domain,
  days,
}: {
  contents: string;
  domain: string;
  days: number | undefined;
}) {
  return days && <Caveat icon={ScrollText} {...recordsMessage({ domain, days }, contents)} />;
}
