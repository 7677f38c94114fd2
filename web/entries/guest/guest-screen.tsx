import { useEffect, useState, useSyncExternalStore } from 'react';
import type { Failure } from '../../base/failure.ts';
import { text } from '../../text/text.ts';
import { Notice } from '../../views/common/notice.tsx';
import { CallingScreen } from './calling-screen.tsx';
import { canLeave } from './compose.tsx';
import { Correspondence } from './correspondence.ts';
import { GuestPage } from './guest-page.tsx';
import { MessageFacts, MessageScreen } from './message-screen.tsx';
import { LEAVING } from './quick-exit.ts';
import { Start } from './start.tsx';
import { useLine } from './use-line.ts';
import { isThroughOnion, type Visit } from './visit.ts';

/** `obstacle` says why this browser cannot call. It can still leave a message. */
export function GuestScreen({ first, obstacle }: { first: Visit; obstacle: Failure | undefined }) {
  const { visit, refresh } = useLine(first);
  const [mail] = useState(() => new Correspondence(visit.link));
  const { screen } = useSyncExternalStore(mail.subscribe, () => mail.state);
  useEffect(() => {
    const stop = () => mail.stop();
    addEventListener(LEAVING, stop);
    return () => removeEventListener(LEAVING, stop);
  }, [mail]);

  const { messages, onion } = visit;
  const step = screen && messages && <MessageScreen mail={mail} visit={visit} settings={messages} />;
  if (!obstacle && !isThroughOnion()) {
    return (
      <CallingScreen visit={visit} mail={mail} refresh={refresh}>
        {step}
      </CallingScreen>
    );
  }
  return (
    <GuestPage>
      {step || (
        <>
          <Start visit={visit} mail={mail} refresh={refresh} isStuck>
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
          <MessageFacts visit={visit} />
        </>
      )}
    </GuestPage>
  );
}
