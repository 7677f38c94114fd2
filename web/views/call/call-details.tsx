import type { CallState } from '../../phone/call/call-state.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';

/** The capture keeps each sealed ID in the result of `split`, at the odd places. */
const SEALED_ID = /(~[\w-]{100,})/;

/** What only an engineer wants to know about a call. */
export function CallDetails({ call: { mode, frames, sent } }: { call: CallState }) {
  const { details } = accountText;
  const windowMs = frames?.windowMs;
  const figures = {
    [details.mode]: mode,
    ...(frames && {
      [details.used]: frames.keys,
      [details.window]:
        windowMs === undefined ? details.noWindow : fill(details.milliseconds, { ms: Math.round(windowMs) }),
      [details.dropped]: frames.dropped,
    }),
  };
  const parts = (sent.join('\r\n') || details.noMessages).split(SEALED_ID);
  return (
    <details className="messages">
      <summary>{details.title}</summary>
      <dl>
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <small>{details.messages}</small>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <pre tabIndex={0} dir="ltr">
        {/* biome-ignore lint/suspicious/noArrayIndexKey: the text only grows */}
        {parts.map((part, i) => (i % 2 ? <mark key={i}>{part}</mark> : part))}
      </pre>
    </details>
  );
}
