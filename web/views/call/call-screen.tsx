import { Phone as PhoneIcon, PhoneOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { KeyChanged } from '../../base/failure.ts';
import type { Account } from '../../features/account/account.ts';
import type { Call } from '../../phone/call/call.ts';
import { type Question, ringsHere } from '../../phone/call/call-state.ts';
import type { Phone } from '../../phone/phone.ts';
import { accountText } from '../../text/account-text.ts';
import { text } from '../../text/text.ts';
import { FailureNotice } from '../common/failure-notice.tsx';
import { AddPersonForm } from './add-person.tsx';
import { CallView } from './call-view.tsx';
import { Control } from './control.tsx';
import { GroupMembers, NewcomerNotice } from './group.tsx';
import { HandOverForm, TakeOverNotice } from './hand-over.tsx';
import { KeypadPanel } from './keypad.tsx';
import { LastCall } from './last-call.tsx';
import { OtherCall } from './other-call.tsx';
import { PeerFacts, PeerName, Portrait } from './peer.tsx';
import { QuestionNotice } from './question.tsx';
import { recordsMessage } from './records.tsx';
import { TransferForm, TransferNotice } from './transfer.tsx';
import { useLiveCalls } from './use-live-calls.ts';

interface Props {
  account: Account;
  /** The privacy panel. */
  children: ReactNode;
}

/** A user's calls, while one has not ended. The page adds a `Speaker`. */
export function CallScreen({ account, children }: Props) {
  const { phone, domain: home } = account;
  const { front, behind } = phone.calls;
  useLiveCalls(phone.calls);
  if (!front) return null;
  const { state } = front;
  const { left } = phone.state;
  const keypad = front.media?.keypad;
  const trust = (change: KeyChanged) => phone.acceptKey(change);
  return (
    <div className="call-screen">
      {behind && <OtherCall call={behind} phone={phone} />}
      {left && <LastCall call={left} onDismiss={() => phone.dismiss()} onTrust={trust} />}
      <CallView
        key={front.id}
        call={front}
        portrait={<Portrait call={state} />}
        name={<PeerName call={state} />}
        facts={<PeerFacts call={state} />}
        notices={
          <>
            {state.obstacle && <FailureNotice failure={state.obstacle} onTrust={trust} />}
            {[front, ...phone.calls.joined].map(
              (call) =>
                call.state.question && (
                  <QuestionNotice key={call.id} call={call} {...wordingOf(call.state.question)} />
                ),
            )}
            {state.failure && <FailureNotice failure={state.failure} />}
            {phone.calls.live.map(
              (call) =>
                (call === front || call.state.inCall.transfer?.by === 'here') && (
                  <TransferNotice key={call.id} call={call} phone={phone} />
                ),
            )}
            <TakeOverNotice call={front} account={account} />
            <NewcomerNotice phone={phone} home={home} />
            <GroupMembers phone={phone} />
          </>
        }
        answering={ringsHere(state) && <Answering call={front} phone={phone} />}
        keypad={state.connectedAt && keypad?.works && <KeypadPanel keypad={keypad} />}
        transfer={{
          title: accountText.transfer.title,
          form: (close) =>
            state.peer.link ? (
              <HandOverForm guest={front} account={account} onAsked={close} />
            ) : (
              <TransferForm call={front} home={home} onAsked={close} />
            ),
        }}
        add={
          phone.calls.hasRoom
            ? {
                title: accountText.help.add,
                form: () => <AddPersonForm call={front} phone={phone} home={home} />,
              }
            : undefined
        }
        onHangUp={() => phone.hangUp()}
      >
        {children}
      </CallView>
    </div>
  );
}

const wordingOf = (question: Question) =>
  question.about === 'direct'
    ? { ...accountText.direct.reasons[question.reason], agree: accountText.direct.agree }
    : { ...recordsMessage(question.records, accountText.records[question.at]), agree: text.records.agree };

function Answering({ call, phone }: { call: Call; phone: Phone }) {
  return (
    <div className="controls ringing">
      <Control kind="end" icon={PhoneOff} label={accountText.call.decline} onClick={() => call.end('here')} />
      {!call.state.obstacle && (
        <Control
          kind="accept"
          icon={PhoneIcon}
          label={accountText.call.answer}
          onClick={() => phone.answer()}
        />
      )}
    </div>
  );
}
