import { Phone as PhoneIcon, PhoneOff } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { Call } from '../../phone/call/call.ts';
import { isUp } from '../../phone/call/call-state.ts';
import { text } from '../../text/en.ts';
import { callText } from '../../text/en-call.ts';
import { FailureNotice } from '../common/notice.tsx';
import { singleClick } from '../common/single-click.ts';
import type { CallPhone } from './call-phone.ts';
import { Control } from './control.tsx';
import { KeypadPanel } from './keypad.tsx';
import { LevelMeter, QualityIndicator, Timer } from './meters.tsx';
import { PeerFacts, PeerName, Portrait } from './peer.tsx';
import { QuestionNotice } from './question.tsx';
import { Fixture } from './stage.tsx';

const words = text.call;

interface Props {
  call: Call;
  phone: CallPhone;
  /** For a call that is not ringing here. */
  controls: ReactNode;
  /** More notices. */
  children?: ReactNode;
}

export function CallPanel({ call, phone, controls, children }: Props) {
  const { state, microphone } = call;
  const { phase, muted, connectedAt, failure, obstacle, question, inCall } = state;
  const keypad = call.media?.keypad;
  const incoming = state.direction === 'incoming' && phase === 'ringing';

  // The name takes the focus rather than a button: a key meant for the dialler must not answer a call.
  const name = useRef<HTMLHeadingElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: answering removes the focused button
  useEffect(() => name.current?.focus(), [incoming]);

  return (
    <section className="card call" data-phase={phase} data-held={inCall.held}>
      <Fixture pictures={inCall.held ? [] : inCall.pictures} />
      <Portrait call={state} />
      <div className="who">
        <h1 ref={name} tabIndex={-1}>
          <PeerName call={state} />
        </h1>
        <div className="facts" aria-live="polite">
          <PeerFacts call={state} />
          {inCall.held && <p className="chip seen">{callText.hold.here}</p>}
          {inCall.heldThere && <p className="chip seen">{callText.hold.there}</p>}
          {muted && !inCall.held && <p className="chip seen">{words.muted}</p>}
        </div>
        <p className="clock">
          {connectedAt && <Timer since={connectedAt} />}
          {isUp(state) && microphone && <LevelMeter track={microphone} />}
          {state.phase === 'connected' && <QualityIndicator call={call} />}
        </p>
      </div>
      {obstacle && <FailureNotice failure={obstacle} onTrust={async (change) => phone.acceptKey?.(change)} />}
      {question && <QuestionNotice call={call} question={question} />}
      {failure && <FailureNotice failure={failure} />}
      {inCall.trouble && (
        <FailureNotice
          failure={inCall.trouble}
          onDismiss={() => call.dispatch({ type: 'trouble', trouble: undefined })}
        />
      )}
      {children}
      {incoming ? (
        <div className="controls ringing">
          <Control
            kind="end"
            icon={PhoneOff}
            label={words.decline}
            onClick={singleClick(() => call.end('here'))}
          />
          {!obstacle && (
            <Control
              kind="accept"
              icon={PhoneIcon}
              label={words.answer}
              onClick={singleClick(() => phone.answer?.())}
            />
          )}
        </div>
      ) : (
        controls
      )}
      {connectedAt && keypad?.works && <KeypadPanel key={call.id} keypad={keypad} />}
    </section>
  );
}
