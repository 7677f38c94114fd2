import type { Failure } from '../../base/failure.ts';
import { text } from '../../text/text.ts';
import { Notice } from '../../views/common/notice.tsx';
import { canLeave } from './choice.ts';
import { MessageFacts } from './facts.tsx';
import { Start, type StartProps } from './start.tsx';
import { isThroughOnion } from './visit.ts';

/** `obstacle` says why this browser cannot call. It can still leave a message. */
export function StartWithoutCalls({ obstacle, ...start }: StartProps & { obstacle: Failure | undefined }) {
  const { messages, onion } = start.visit;
  return (
    <>
      <Start {...start} isStuck>
        {!canLeave(messages) && <Notice warning {...text.failures.messages_off} />}
        {obstacle && !isThroughOnion() ? (
          <Notice {...text.failures[obstacle.code as keyof typeof text.failures]} />
        ) : (
          <small>{text.messages.noCallsHere}</small>
        )}
        {onion && obstacle?.code === 'webrtc_off' && !isThroughOnion() && (
          <a href={onion + location.pathname + location.hash}>{text.messages.toOnion}</a>
        )}
      </Start>
      <MessageFacts visit={start.visit} />
    </>
  );
}
