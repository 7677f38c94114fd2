import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { MessageSettings } from '../../../shared/links/api.ts';
import { fill, formatDate, type Message, text } from '../../text/text.ts';
import { TextArea } from '../../views/common/fields.tsx';
import { Notice } from '../../views/common/notice.tsx';
import { canLeave } from './choice.ts';
import { Compose } from './compose.tsx';
import type { Correspondence } from './correspondence.ts';
import { MessageFacts } from './facts.tsx';
import { EmergencyNumbers } from './line.tsx';
import { LEAVING } from './quick-exit.ts';
import { Trouble } from './trouble.tsx';
import type { Visit } from './visit.ts';

interface Props {
  mail: Correspondence;
  visit: Visit;
  settings: MessageSettings;
}

/** Leaving a message, and coming back for the reply. */
export function MessageScreen(props: Props) {
  const { mail, visit } = props;
  const { screen, progress } = mail.state;
  const isSending = progress !== undefined;
  useEffect(() => {
    if (!isSending) return;
    const over = new AbortController();
    addEventListener('beforeunload', (event) => event.preventDefault(), { signal: over.signal });
    addEventListener(LEAVING, () => over.abort(), { signal: over.signal });
    return () => over.abort();
  }, [isSending]);

  return (
    <>
      {screen === 'write' && <Write {...props} />}
      {screen === 'sent' && <Sent {...props} />}
      {screen === 'words' && <EnterWords {...props} />}
      {screen === 'replies' && <Replies {...props} />}
      <EmergencyNumbers line={visit.line} />
      {!isSending && (
        <button type="button" className="button quiet aside" onClick={() => mail.show(undefined)}>
          {text.messages.back}
        </button>
      )}
      <MessageFacts visit={visit} />
    </>
  );
}

/** Its heading takes the focus, so that a screen reader says where the guest now is. */
function Step({ title, detail, children }: Message & { children: ReactNode }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    heading.current?.focus();
    scrollTo(0, 0);
  }, []);
  return (
    <section className="card step stack">
      <div className="stack tight">
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        <p className="muted">{detail}</p>
      </div>
      {children}
    </section>
  );
}

function Write({ mail, visit: { page }, settings }: Props) {
  return (
    <Step {...text.messages.write}>
      {page?.text && <p className="owners-text">{page.text}</p>}
      <Compose mail={mail} settings={settings} />
    </Step>
  );
}

function Sent({ mail }: Props) {
  const words = text.messages;
  return (
    <Step {...words.sent}>
      <ol className="your-words" aria-label={words.yourWords} lang="en" dir="ltr" translate="no">
        {mail.state.words?.map((word, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a word can come twice, and they never move
          <li key={index}>{word}</li>
        ))}
      </ol>
      <Notice {...words.keepWords} />
      <button type="button" className="button" onClick={() => mail.show('write')}>
        {words.another}
      </button>
    </Step>
  );
}

function EnterWords({ mail }: Props) {
  const words = text.messages;
  const [typed, setTyped] = useState(mail.state.words?.join(' ') ?? '');
  return (
    <Step {...words.comeBack}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          void mail.open(typed);
        }}
      >
        <TextArea
          label={words.yourWords}
          dir="ltr"
          autoCapitalize="none"
          autoCorrect="off"
          maxLength={1000}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Trouble trouble={mail.state.trouble} />
        <button type="submit" className="button primary" aria-disabled={mail.state.isFetching}>
          {mail.state.isFetching ? text.guest.loading : words.open}
        </button>
      </form>
    </Step>
  );
}

function Replies({ mail, settings }: Props) {
  const { replies } = mail.state;
  const words = text.messages;
  return (
    <Step
      {...fill(replies.length > 0 ? words.replies : words.noReply, {
        count: replies.length,
        days: settings.keepDays,
      })}
    >
      {replies.length > 0 && (
        <ol className="thread">
          {replies.map((reply) => (
            <li key={`${reply.time} ${reply.text}`}>
              <small>{formatDate(reply.time * 1000, { dateStyle: 'medium', timeStyle: 'short' })}</small>
              <p translate="no">{reply.text}</p>
            </li>
          ))}
        </ol>
      )}
      {canLeave(settings) && (
        <>
          <p className="muted">{words.write.detail}</p>
          <Compose mail={mail} settings={settings} />
        </>
      )}
    </Step>
  );
}
