import type { Call } from '../../phone/call/call.ts';
import type { Message } from '../../text/text.ts';
import { Notice } from '../common/notice.tsx';

/** "Hang up" is the other answer. */
export function QuestionNotice({ call, agree, ...message }: Message & { call: Call; agree: string }) {
  return (
    <Notice warning {...message}>
      <button type="button" className="button" onClick={() => call.agree()}>
        {agree}
      </button>
    </Notice>
  );
}
