import { text } from '../../text/en.ts';

/** The capture keeps each sealed ID in the result of `split`, at the odd places. */
const SEALED_ID = /(~[\w-]{100,})/;

export function SentMessages({ sent }: { sent: string[] }) {
  const parts = (sent.join('\r\n') || text.exposure.noMessages).split(SEALED_ID);
  return (
    <details className="messages">
      <summary>{text.exposure.messages}</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <pre tabIndex={0}>
        {/* biome-ignore lint/suspicious/noArrayIndexKey: the text only grows */}
        {parts.map((part, i) => (i % 2 ? <mark key={i}>{part}</mark> : part))}
      </pre>
    </details>
  );
}
