import { type ReactNode, useEffect, useRef } from 'react';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import type { Failure } from '../../base/failure.ts';
import type { Call } from '../../phone/call/call.ts';
import { type CallState, isPaused, isUp, ringsHere } from '../../phone/call/call-state.ts';
import { fill, type Message, text } from '../../text/text.ts';
import { Notice } from '../common/notice.tsx';
import { LevelMeter, QualityIndicator, Timer } from './meters.tsx';
import { Stage } from './stage.tsx';

/** What a guest's page and the phone each fill in. */
export interface PanelParts {
  portrait: ReactNode;
  name: ReactNode;
  /** What stands behind the name. */
  facts?: ReactNode;
  notices?: ReactNode;
  /** Under the controls. */
  keypad?: ReactNode;
}

export function CallPanel({
  call,
  portrait,
  name,
  facts,
  notices,
  keypad,
  children,
}: PanelParts & { call: Call; children: ReactNode }) {
  const { state, microphone } = call;
  const { phase, connectedAt, inCall } = state;
  const rings = ringsHere(state);
  // The name takes the focus rather than a button: a key meant for the dialler must not answer a call.
  const heading = useRef<HTMLHeadingElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: answering removes the focused button
  useEffect(() => heading.current?.focus(), [rings]);

  return (
    <section className="card call" data-phase={phase} data-held={inCall.held}>
      {!inCall.held && <Stage call={call} />}
      {portrait}
      <div className="who">
        <h1 ref={heading} tabIndex={-1}>
          {name}
        </h1>
        <div className="facts" aria-live="polite">
          {facts}
          {conditionsOf(state).map((condition) => (
            <p key={condition} className="chip seen">
              {condition}
            </p>
          ))}
        </div>
        <p className="clock">
          {connectedAt && <Timer since={connectedAt} />}
          {isUp(state) && microphone && <LevelMeter track={microphone} />}
          {phase === 'connected' && microphone && !isPaused(state) && <QualityIndicator call={call} />}
        </p>
      </div>
      {state.microphoneTaken && (
        <Notice warning {...fill(text.call.taken, { minutes: CLIENT_LIMITS.pauseMs / 60_000 })} />
      )}
      {inCall.trouble && (
        <Notice
          warning
          {...troubleText(inCall.trouble)}
          onDismiss={() => call.dispatch({ type: 'trouble', trouble: undefined })}
        />
      )}
      {notices}
      {children}
      {keypad}
    </section>
  );
}

/** Why someone is not heard. */
function conditionsOf({
  muted,
  textOnly,
  inCall: { held, heldThere, microphoneThere },
}: CallState): string[] {
  return [
    held && text.hold.here,
    heldThere && text.hold.there,
    muted && !held && text.call.muted,
    textOnly && text.call.textOnly,
    microphoneThere !== 'on' &&
      !(textOnly && microphoneThere === 'muted') &&
      text.call.theirMicrophone[microphoneThere],
  ].filter((condition) => typeof condition === 'string');
}

const troubleText = ({ code }: Failure): Message =>
  (text.failures as Partial<Record<Failure['code'], Message>>)[code] ?? text.failures.unexpected;
