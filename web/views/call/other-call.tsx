import { ArrowLeftRight } from 'lucide-react';
import { useEffect } from 'react';
import type { Call } from '../../phone/call.ts';
import { isUp } from '../../phone/call-state.ts';
import { playTone } from '../../phone/media/tones.ts';
import { text } from '../../text/en.ts';
import { inCall } from '../../text/en-call.ts';
import { FailureNotice } from '../notice.tsx';
import { singleClick } from '../single-click.ts';
import type { CallPhone } from './call-screen.tsx';
import { PeerFacts, PeerName, Portrait } from './peer.tsx';

const words = inCall.other;

/** The call behind the one in front. It takes no focus: the person may be typing. */
export function OtherCall({ call, phone }: { call: Call; phone: CallPhone }) {
  const { state } = call;
  const rings = state.phase === 'ringing';
  const canSwap = phone.calls.front !== undefined && isUp(phone.calls.front.state);
  useEffect(() => (rings ? playTone('waiting') : undefined), [rings]);
  return (
    <section className="card other-call" data-rings={rings}>
      <Portrait call={state} />
      <div className="about">
        <small role={rings ? 'alert' : undefined}>
          {rings ? `${words.waiting}. ${canSwap ? words.holds : words.cancels}` : words.held}
        </small>
        <h2>
          <PeerName call={state} />
        </h2>
        {rings && <PeerFacts call={state} />}
      </div>
      <div className="actions">
        {rings && (
          <button type="button" className="button" onClick={singleClick(() => call.end('here'))}>
            {text.call.decline}
          </button>
        )}
        {rings && !state.obstacle && (
          <button type="button" className="button primary" onClick={singleClick(() => phone.answer?.())}>
            {text.call.answer}
          </button>
        )}
        {!rings && canSwap && (
          <button type="button" className="button" onClick={() => phone.calls.swap()}>
            <ArrowLeftRight size={18} />
            {words.swap}
          </button>
        )}
      </div>
      {state.obstacle && (
        <FailureNotice failure={state.obstacle} onTrust={async (change) => phone.acceptKey?.(change)} />
      )}
    </section>
  );
}
