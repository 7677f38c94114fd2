import { Maximize2, Mic, MicOff, PhoneOff } from 'lucide-react';
import { type CallState, ringsHere } from '../../phone/call/call-state.ts';
import type { Phone } from '../../phone/phone.ts';
import { accountText } from '../../text/account-text.ts';
import { text } from '../../text/text.ts';
import { useContactName } from '../common/contact-name.ts';
import { whoElse } from './group-notices.tsx';
import { newsOf } from './other-call.tsx';

interface Props {
  call: CallState;
  phone: Phone;
  onOpen(): void;
}

/** The call, while another screen is open. Answering needs the whole panel, which says who rings. */
export function CallBar({ call, phone, onOpen }: Props) {
  const { peer, muted } = call;
  const name = useContactName(call);
  const rings = ringsHere(call);
  const { held, heldThere } = call.inCall;
  const { other } = phone.state;
  const notes = [
    held ? accountText.other.held : heldThere && text.hold.there,
    whoElse(call.inCall),
    newsOf(call) ?? (other && newsOf(other)),
  ];
  return (
    <section className="call-bar" aria-label={accountText.shell.ongoing}>
      <div>
        <strong>{name ?? peer.user ?? peer.link?.label ?? accountText.call.hidden}</strong>
        <small aria-live="polite">{notes.filter(Boolean).join(' · ')}</small>
      </div>
      <button type="button" className="button icon" aria-label={accountText.shell.back} onClick={onOpen}>
        <Maximize2 size={18} />
      </button>
      {!rings && (
        <button
          type="button"
          className="button icon"
          aria-label={text.call.mute}
          aria-pressed={muted}
          data-repeats={!muted}
          onClick={() => phone.mute(!muted)}
        >
          {muted ? <MicOff size={20} /> : <Mic size={20} />}
        </button>
      )}
      <button
        type="button"
        className="button icon end"
        aria-label={rings ? accountText.call.decline : text.call.hangUp}
        onClick={() => phone.hangUp()}
      >
        <PhoneOff size={20} />
      </button>
    </section>
  );
}
