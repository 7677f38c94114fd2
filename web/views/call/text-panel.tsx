import { SendHorizontal } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import type { Call } from '../../phone/call/call.ts';
import { callText } from '../../text/en-call.ts';
import { Notice } from '../common/notice.tsx';

const words = callText.text;

/** What was typed and not sent outlasts another drawer, and a swap. */
const drafts = new WeakMap<Call, string>();

/** Texts stay text: a link that could be clicked would show its owner this side's address. */
export function TextPanel({ call }: { call: Call }) {
  const { texts, unconfirmed } = call.state.inCall;
  const [typed, setTyped] = useState(drafts.get(call) ?? '');
  useEffect(() => void drafts.set(call, typed), [call, typed]);
  const [unsent, setUnsent] = useState(false);
  const log = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new text scrolls into view
  useEffect(() => void log.current?.scrollTo(0, log.current.scrollHeight), [texts]);

  function send() {
    const body = typed.trim().slice(0, CLIENT_LIMITS.textLength);
    if (!body) return;
    const sent = call.write({ type: 'text', body });
    setUnsent(!sent);
    if (sent) setTyped('');
  }

  return (
    <>
      <small>{words.lead}</small>
      {texts.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
        <div className="texts" ref={log} role="log" aria-live="off" aria-label={words.title} tabIndex={0}>
          {texts.map((text) => (
            <p key={text.number} data-from={text.from}>
              <span className="unseen">{words.from[text.from]} </span>
              <bdi translate="no">{text.body}</bdi>
              {unconfirmed.includes(text) && <small> {words.unconfirmed}</small>}
            </p>
          ))}
        </div>
      )}
      {unsent && <Notice warning {...words.unsent} />}
      <form
        className="field compose"
        onSubmit={(event) => {
          event.preventDefault();
          send();
        }}
      >
        {/* Spelling checkers may send what is typed to their makers, and form history would keep it. */}
        <input
          aria-label={words.field}
          placeholder={words.field}
          autoComplete="off"
          spellCheck={false}
          enterKeyHint="send"
          dir="auto"
          maxLength={CLIENT_LIMITS.textLength}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <button type="submit" className="button primary icon" aria-label={words.send}>
          <SendHorizontal size={18} />
        </button>
      </form>
    </>
  );
}
