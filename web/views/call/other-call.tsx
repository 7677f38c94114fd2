import { ArrowLeftRight } from 'lucide-react';
import { useEffect } from 'react';
import type { Call } from '../../phone/call/call.ts';
import { type CallState, isUp } from '../../phone/call/call-state.ts';
import { fileFrom } from '../../phone/call/file-state.ts';
import { hasUnread, isAskedToTransfer, openQuestion } from '../../phone/call/in-call-state.ts';
import { playTone } from '../../phone/media/tones.ts';
import type { Phone } from '../../phone/phone.ts';
import { accountText } from '../../text/account-text.ts';
import { FailureNotice } from '../common/failure-notice.tsx';
import { whoElse } from './group-notices.tsx';
import { PeerFacts, PeerName, Portrait } from './peer.tsx';

/** What waits for the person in a call that is not on the screen. */
export function newsOf({ inCall }: CallState): string | undefined {
  if (openQuestion(inCall)) return accountText.help.news;
  if (isAskedToTransfer(inCall)) return accountText.shell.transfer;
  if (fileFrom(inCall.files, 'there')?.status === 'offered') return accountText.shell.file;
  return hasUnread(inCall) ? accountText.shell.newText : undefined;
}

/** The call behind the one in front. It takes no focus: the person may be typing. */
export function OtherCall({ call, phone }: { call: Call; phone: Phone }) {
  const { state } = call;
  const rings = state.phase === 'ringing';
  const canSwap = phone.calls.front !== undefined && isUp(phone.calls.front.state);
  const news = newsOf(state);
  const others = whoElse(state.inCall);
  useEffect(() => (rings ? playTone('waiting') : undefined), [rings]);
  return (
    <section className="card other-call" data-rings={rings}>
      <Portrait call={state} />
      <div className="about">
        <small role={rings ? 'alert' : undefined}>
          {rings
            ? `${accountText.other.waiting}. ${canSwap ? accountText.other.holds : accountText.other.cancels}`
            : accountText.other.held}
        </small>
        <h2>
          <PeerName call={state} />
        </h2>
        {others && <p>{others}</p>}
        {rings && <PeerFacts call={state} />}
        <p aria-live="polite">{news && <span className="chip seen">{news}</span>}</p>
      </div>
      <div className="actions">
        {rings && (
          <button type="button" className="button" onClick={() => call.end('here')}>
            {accountText.call.decline}
          </button>
        )}
        {rings && !state.obstacle && (
          <button type="button" className="button primary" onClick={() => phone.answer()}>
            {accountText.call.answer}
          </button>
        )}
        {!rings && canSwap && (
          <button type="button" className="button" onClick={() => phone.calls.swap()}>
            <ArrowLeftRight size={18} />
            {accountText.other.swap}
          </button>
        )}
      </div>
      {state.obstacle && (
        <FailureNotice failure={state.obstacle} onTrust={(change) => phone.acceptKey(change)} />
      )}
    </section>
  );
}
