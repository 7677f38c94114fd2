import type { CallState } from '../../phone/call/call-state.ts';
import { fill, text } from '../../text/text.ts';
import { Notice } from '../common/notice.tsx';

/** For a call that has ended: the texts for which no receipt came, so that they can be sent another way. */
export function UnconfirmedTexts({ call }: { call: CallState }) {
  const { unconfirmed } = call.inCall;
  if (unconfirmed.length === 0) return null;
  return (
    <Notice warning {...fill(text.chat.lost, { count: unconfirmed.length })}>
      <div className="texts">
        {unconfirmed.map(({ number, body }) => (
          <p key={number} data-from="here">
            <bdi translate="no">{body}</bdi>
          </p>
        ))}
      </div>
    </Notice>
  );
}
