import { ArrowLeftRight } from 'lucide-react';
import { useEffect } from 'react';
import type { Call } from '../../phone/call/call.ts';
import { isUp } from '../../phone/call/call-state.ts';
import { playTone } from '../../phone/media/tones.ts';
import { text } from '../../text/en.ts';
import { callText } from '../../text/en-call.ts';
import { FailureNotice } from '../common/notice.tsx';
import { singleClick } from '../common/single-click.ts';
import type { CallPhone } from './call-phone.ts';
import { PeerFacts, PeerName, Portrait } from './peer.tsx';

const words = callText.other;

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
