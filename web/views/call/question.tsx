import type { Call } from '../../phone/call/call.ts';
import type { CallState, Question } from '../../phone/call/call-state.ts';
import { callText } from '../../text/en-call.ts';
import { Notice } from '../common/notice.tsx';
import { singleClick } from '../common/single-click.ts';
import { recordsMessage } from './records.tsx';

/** "Hang up" is the other answer. */
export function QuestionNotice({ call, question }: { call: Call; question: Question }) {
  return (
    <Notice warning {...messageOf(question, call.state)}>
      <button type="button" className="button" onClick={singleClick(() => call.agree())}>
        {question.about === 'records' ? callText.records.agree : callText.direct.agree}
      </button>
    </Notice>
  );
}

function messageOf(question: Question, { peer }: CallState) {
  if (question.about === 'direct') return callText.direct.reasons[question.reason];
  const isGuest = peer.greeting !== undefined;
  return recordsMessage(isGuest ? 'guest' : question.at, question.records);
}
