import { type ReactNode, useEffect, useLayoutEffect, useState, useSyncExternalStore } from 'react';
import { playTone } from '../../phone/media/tones.ts';
import { fill, text } from '../../text/text.ts';
import { CallFiles } from '../../views/call/call-files.tsx';
import { CallView } from '../../views/call/call-view.tsx';
import { WordsIfAsked } from '../../views/call/four-words.tsx';
import { QuestionNotice } from '../../views/call/question.tsx';
import { RecordsCaveat, recordsMessage } from '../../views/call/records.tsx';
import { Speaker } from '../../views/call/speaker.tsx';
import { UnconfirmedTexts } from '../../views/call/unconfirmed.tsx';
import { useLiveCalls } from '../../views/call/use-live-calls.ts';
import { Notice } from '../../views/common/notice.tsx';
import { Tilde } from '../../views/common/page.tsx';
import { type Choice, canLeave, isCall } from './choice.ts';
import type { Correspondence } from './correspondence.ts';
import { endingOf } from './endings.ts';
import { Facts } from './facts.tsx';
import { GuestPage } from './guest-page.tsx';
import { GuestPhone } from './guest-phone.ts';
import { HandOverNotice } from './hand-over.tsx';
import { EmergencyNumbers, Fallback, LineText } from './line.tsx';
import { LEAVING } from './quick-exit.ts';
import { DialButtons, Start } from './start.tsx';
import type { Visit } from './visit.ts';

interface Props {
  visit: Visit;
  mail: Correspondence;
  refresh(): void;
  /** The guest's first. */
  choice: Choice;
  /** In place of the start, while the guest leaves a message or reads a reply. */
  children: ReactNode;
}

/** For a browser that can call. */
export function CallingScreen({ visit, mail, refresh, choice, children }: Props) {
  const { link, greeting, recordDays } = visit;
  const [phone] = useState(() => new GuestPhone(link, greeting, recordDays));
  useLayoutEffect(() => void (isCall(choice) && phone.dial(choice === 'text')), [phone, choice]);
  const state = useSyncExternalStore(phone.subscribe, () => phone.state);
  const { call, failure, opening } = state;
  const live = phone.calls.isIdle ? undefined : phone.calls.front;
  const phase = call?.phase === 'ended' ? undefined : call?.phase;
  const ahead = phase === 'ringing' ? state.ahead : undefined;
  const waits = ahead !== undefined;

  useLiveCalls(phone.calls);
  // Someone who writes may be within earshot of the person whom they fear.
  const tone = phase === 'ringing' && !call?.textOnly && (waits ? 'waiting' : 'ringback');
  useEffect(() => (tone ? playTone(tone) : undefined), [tone]);
  useEffect(() => {
    const leave = () => phone.leave();
    const gone = new AbortController();
    for (const type of ['pagehide', LEAVING]) addEventListener(type, leave, { signal: gone.signal });
    return () => {
      gone.abort();
      leave();
    };
  }, [phone]);

  // The line may have closed since the page was opened.
  const wasRefused = call?.phase === 'ended' && !call.connectedAt;
  useEffect(() => void (wasRefused && refresh()), [wasRefused, refresh]);

  const records = (
    <RecordsCaveat contents={text.records.guest} domain={link.domain} days={call?.recordDays ?? recordDays} />
  );
  const status = (
    <span role="status" className="status" data-status={phase}>
      {waits ? text.guest.waiting.status : phase && text.status[phase]}
    </span>
  );
  const ending = (call || failure) && endingOf(call ?? { failure });
  const question = call?.question;
  function leaveMessage() {
    phone.leave();
    mail.show('write');
  }
  return (
    <GuestPage
      status={status}
      banners={
        phase &&
        phase !== 'connected' && (
          <>
            {waits && <Notice {...fill(text.guest.waiting.notice, { ahead })} />}
            <EmergencyNumbers line={visit.line} />
          </>
        )
      }
      wide={phase !== undefined}
    >
      {live && call ? (
        <div className="call-screen">
          <CallView
            key={live.id}
            call={live}
            portrait={
              <div className="portrait" aria-hidden="true">
                <Tilde />
              </div>
            }
            name={
              <>
                <bdi>{call.peer.greeting || text.guest.unnamed}</bdi> <small>{link.domain}</small>
              </>
            }
            notices={
              question?.about === 'records' ? (
                <QuestionNotice
                  call={live}
                  {...recordsMessage(question.records, text.records.guest)}
                  agree={text.records.agree}
                />
              ) : (
                <HandOverNotice call={live} phone={phone} />
              )
            }
          >
            {waits && phone.isAtOwnLink && (
              <div className="stack tight">
                <LineText line={visit.line} occasion="busy" />
                {canLeave(visit.messages) && (
                  <button type="button" className="button" onClick={leaveMessage}>
                    {text.messages.leave}
                  </button>
                )}
                <Fallback visit={visit} />
              </div>
            )}
            {call.words && (
              <WordsIfAsked call={call} title={text.guest.words.title} detail={text.guest.words.lead} />
            )}
            <Facts visit={visit}>{records}</Facts>
          </CallView>
        </div>
      ) : (
        children || (
          <>
            <Start
              visit={visit}
              onShow={(screen) => mail.show(screen)}
              ending={ending}
              refresh={refresh}
              isStuck={Boolean(ending && !call?.connectedAt)}
              dial={(hasPrimary) => (
                <DialButtons
                  {...{ hasPrimary, opening }}
                  hasEnded={Boolean(ending)}
                  choseText={state.textOnly}
                  onDial={(textOnly) => phone.dial(textOnly)}
                />
              )}
            >
              {records}
            </Start>
            {call && <UnconfirmedTexts call={call} />}
            {call && <CallFiles files={call.inCall.files} />}
            <Facts visit={visit} />
          </>
        )
      )}
      <Speaker stream={state.remote} />
    </GuestPage>
  );
}
