import type { CallState } from '../../phone/call/call-state.ts';
import type { Message } from '../../text/text.ts';

/** Both people must read the same, in the same order, whatever language their screens are in. */
export function FourWords({ call: { words = [], numbers = [] } }: { call: CallState }) {
  return (
    <div className="four-words" dir="ltr" lang="en" translate="no">
      <p className="words">{words.join(' ')}</p>
      <p className="numbers">{numbers.join(' ')}</p>
    </div>
  );
}

/** For a guest's call. The link has vouched for the key already, but either side may still ask. */
export function WordsIfAsked({ call, title, detail }: Message & { call: CallState }) {
  return (
    <details className="messages asked-words">
      <summary>{title}</summary>
      <FourWords call={call} />
      <small>{detail}</small>
    </details>
  );
}
