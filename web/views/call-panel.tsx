import { Phone as PhoneIcon, PhoneOff } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { Call } from '../phone/call.ts';
import { isUp } from '../phone/call-state.ts';
import { text } from '../text/en.ts';
import { inCall } from '../text/en-call.ts';
import type { CallPhone } from './call/call-screen.tsx';
import { Control } from './call/control.tsx';
import { LevelMeter, QualityIndicator, Timer } from './call/meters.tsx';
import { PeerFacts, PeerName, Portrait } from './call/peer.tsx';
import { QuestionNotice } from './call/question.tsx';
import { Stage } from './call/stage.tsx';
import { KeypadPanel } from './keypad.tsx';
import { FailureNotice } from './notice.tsx';
import { singleClick } from './single-click.ts';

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
  const { phase, muted, connectedAt, failure, obstacle, question, talk } = state;
  const keypad = call.media?.keypad;
  const incoming = state.direction === 'incoming' && phase === 'ringing';

  // The name takes the focus rather than a button: a key meant for the dialler must not answer a call.
  const name = useRef<HTMLHeadingElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: answering removes the focused button
  useEffect(() => name.current?.focus(), [incoming]);

  return (
    <section className="card call" data-phase={phase} data-held={talk.held}>
      <Stage pictures={talk.held ? [] : talk.pictures} />
      <Portrait call={state} />
      <div className="who">
        <h1 ref={name} tabIndex={-1}>
          <PeerName call={state} />
        </h1>
        <div className="facts" aria-live="polite">
          <PeerFacts call={state} />
          {talk.held && <p className="chip seen">{inCall.hold.here}</p>}
          {talk.heldThere && <p className="chip seen">{inCall.hold.there}</p>}
          {muted && !talk.held && <p className="chip seen">{words.muted}</p>}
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
      {talk.trouble && (
        <FailureNotice
          failure={talk.trouble}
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
