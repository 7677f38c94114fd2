import { Maximize2, Mic, MicOff, PhoneOff } from 'lucide-react';
import { useState } from 'react';
import type { CallState } from '../../phone/call/call-state.ts';
import { lastReceived } from '../../phone/call/in-call-state.ts';
import type { Phone } from '../../phone/phone.ts';
import { text } from '../../text/en.ts';
import { useContactName } from '../common/contact-name.ts';
import { singleClick } from '../common/single-click.ts';

interface Props {
  call: CallState;
  phone: Phone;
  onOpen(): void;
}

/** The call, while another screen is open. Answering needs the whole panel, which says who rings. */
export function CallBar({ call, phone, onOpen }: Props) {
  const { peer, muted } = call;
  const name = useContactName(call);
  const rings = call.direction === 'incoming' && call.phase === 'ringing';
  const { transfer } = call.inCall;
  const received = lastReceived(call.inCall);
  const [seen] = useState(received);
  const isAsked = transfer?.by === 'there' && transfer.status === 'asked';
  return (
    <section className="call-bar" aria-label={text.shell.ongoing}>
      <div>
        <strong>{name ?? peer.user ?? peer.link?.label ?? text.call.hidden}</strong>
        <small aria-live="polite">
          {isAsked ? text.shell.transfer : received !== seen && text.shell.newText}
        </small>
      </div>
      <button type="button" className="button icon" aria-label={text.shell.back} onClick={onOpen}>
        <Maximize2 size={18} />
      </button>
      {!rings && (
        <button
          type="button"
          className="button icon"
          aria-label={text.call.mute}
          aria-pressed={muted}
          onClick={() => phone.mute(!muted)}
        >
          {muted ? <MicOff size={20} /> : <Mic size={20} />}
        </button>
      )}
      <button
        type="button"
        className="button icon end"
        aria-label={rings ? text.call.decline : text.call.hangUp}
        onClick={singleClick(() => phone.hangUp())}
      >
        <PhoneOff size={20} />
      </button>
    </section>
  );
}
