import { ScrollText } from 'lucide-react';
import type { CallRecords } from '../../phone/call/call-state.ts';
import { callText } from '../../text/en-call.ts';
import { message } from '../../text/message.ts';
import { Caveat } from '../common/caveat.tsx';

const words = callText.records;

/** A record says different things of the domain's own user, of another domain's, and of a guest. */
type Kind = keyof typeof words.contents;

export const recordsMessage = (kind: Kind, { domain, days }: CallRecords) =>
  message(words.title(domain, days), words.contents[kind]);

export function RecordsCaveat({
  kind,
  domain,
  days,
}: {
  kind: Kind;
  domain: string;
  days: number | undefined;
}) {
  return days && <Caveat icon={ScrollText} {...recordsMessage(kind, { domain, days })} />;
}
