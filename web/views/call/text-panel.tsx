import { SendHorizontal } from 'lucide-react';
import { useCallback, useEffect, useRef, useState } from 'react';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import type { Call } from '../../phone/call/call.ts';
import { lastReceived } from '../../phone/call/in-call-state.ts';
import { text } from '../../text/text.ts';
import { Notice } from '../common/notice.tsx';
import { OfferFile } from './call-files.tsx';
import { nameOf, whoElse } from './group-notices.tsx';

/** The tabs cover the bottom of a narrow screen. */
const ON_SCREEN = { rootMargin: '0px 0px -64px 0px' };

/** What was typed and not sent outlasts another drawer, and a swap. */
const drafts = new WeakMap<Call, string>();

/** Texts stay text: a link that could be clicked would show its owner this side's address. */
export function TextPanel({ call }: { call: Call }) {
  const { texts, unconfirmed } = call.state.inCall;
  const [typed, setTyped] = useState(drafts.get(call) ?? '');
  useEffect(() => void drafts.set(call, typed), [call, typed]);
  const others = whoElse(call.state.inCall);
  const [unsent, setUnsent] = useState(false);
  const log = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new text scrolls into view
  useEffect(() => void log.current?.scrollTo(0, log.current.scrollHeight), [texts]);

  const latest = lastReceived(call.state.inCall);
  const number = latest?.number ?? 0;
  const noteWhenSeen = useCallback(
    (element: HTMLParagraphElement) => {
      const observer = new IntersectionObserver((changes) => {
        if (changes.some(({ isIntersecting }) => isIntersecting)) call.dispatch({ type: 'read', number });
      }, ON_SCREEN);
      observer.observe(element);
      return () => observer.disconnect();
    },
    [call, number],
  );

  function send() {
    const body = typed.trim().slice(0, CLIENT_LIMITS.textLength);
    if (!body) return;
    const sent = call.write({ type: 'text', body });
    setUnsent(!sent);
    if (sent) setTyped('');
  }

  return (
    <>
      <small>{text.chat.lead}</small>
      {others && <p className="chip seen">{others}</p>}
      {texts.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
        <div className="texts" ref={log} role="log" aria-live="off" aria-label={text.chat.title} tabIndex={0}>
          {texts.map((one) => (
            <p key={one.number} data-from={one.from} ref={one === latest ? noteWhenSeen : undefined}>
              {one.by ? (
                <small>{nameOf(one.by)} </small>
              ) : (
                <span className="unseen">{text.chat.from[one.from]} </span>
              )}
              <bdi translate="no">{one.body}</bdi>
              {unconfirmed.includes(one) && <small> {text.chat.unconfirmed}</small>}
            </p>
          ))}
        </div>
      )}
      {unsent && <Notice warning {...text.chat.unsent} />}
      <form
        className="field compose"
        onSubmit={(event) => {
          event.preventDefault();
          send();
        }}
      >
        {/* Spelling checkers may send what is typed to their makers, and form history would keep it. */}
        <input
          aria-label={text.chat.field}
          placeholder={text.chat.field}
          autoComplete="off"
          spellCheck="false"
          enterKeyHint="send"
          dir="auto"
          maxLength={CLIENT_LIMITS.textLength}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <button type="submit" className="button primary icon" aria-label={text.chat.send}>
          <SendHorizontal size={18} />
        </button>
      </form>
      <OfferFile call={call} />
    </>
  );
}
