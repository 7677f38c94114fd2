import { base64url, utf8 } from '../../../shared/base/bytes.ts';
import { sha256 } from '../../../shared/base/hashes.ts';
import { monotonicMs } from '../../base/clock.ts';
import type { Call } from '../../phone/call/call.ts';
import { IncomingCall } from '../../phone/call/incoming-call.ts';
import type { Silence } from '../../phone/incoming-call-filter.ts';
import type { Phone } from '../../phone/phone.ts';
import type { AccountData } from './account-data.ts';
import { silenceOf } from './call-screening.ts';
import { entryOf } from './history.ts';
import type { Entry } from './sections.ts';

const ID_BYTES = 9;

/** The home gives each device a Call-ID of its own, but the same offer. */
async function entryFor(call: Call, { clockLag }: Phone): Promise<Entry> {
  const shared = call instanceof IncomingCall ? call.offer : call.id;
  const entry = entryOf(
    base64url((await sha256(utf8(shared))).subarray(0, ID_BYTES)),
    call.state,
    monotonicMs(),
  );
  return { ...entry, at: entry.at + clockLag };
}

/** Connects a phone to its account's data, which decides what calls ring, and keeps the history. */
export function recordCalls(phone: Phone, data: AccountData): void {
  phone.incomingFilter.silenceOf = ({ peer }) => data.contents && silenceOf(data.contents, peer);

  async function ended(call: Call, silence?: Silence): Promise<void> {
    const entry = await entryFor(call, phone);
    if (silence && entry.result === 'missed') entry.result = 'silenced';
    await data.callEnded(silence === 'blocked' ? undefined : entry);
  }
  phone.calls.onEnded((call) => void ended(call));
  phone.incomingFilter.onEnded = (call, silence) => void ended(call, silence);

  // A call is noted once it is up, because a tab that is closed in it has no time to do so.
  const noted = new WeakSet<Call>();
  phone.subscribe(() => {
    for (const call of phone.calls.live.filter((call) => call.state.connectedAt && !noted.has(call))) {
      noted.add(call);
      entryFor(call, phone)
        .then((entry) => data.noteCall(entry))
        .catch(() => {
          // The call's end brings another try.
        });
    }
  });
}
