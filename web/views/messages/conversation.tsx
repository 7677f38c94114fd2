import { useEffect, useEffectEvent, useState } from 'react';
import { safeName } from '../../../shared/files/names.ts';
import { fitsInReply } from '../../../shared/messages/board.ts';
import { saveFile } from '../../base/files.ts';
import type { Account } from '../../features/account/account.ts';
import {
  type Conversation,
  isReceived,
  isUnread,
  lastReceived,
  type Received,
  type Replied,
} from '../../features/messages/conversations.ts';
import { newNoteId } from '../../features/messages/inbox.ts';
import { accountText } from '../../text/account-text.ts';
import { fill, formatDate, formatSize, text } from '../../text/text.ts';
import { TextArea } from '../common/fields.tsx';
import { Notice } from '../common/notice.tsx';
import { useAttempt } from '../common/use-attempt.tsx';
import { Confirm } from '../links/controls.tsx';
import { Attachments } from './attachments.tsx';

interface Props {
  account: Account;
  conversation: Conversation;
}

/** What was typed and not sent outlasts a visit to another tab. */
const drafts = new WeakMap<Account, Map<string, string>>();

const dateOf = (seconds: number) => formatDate(seconds * 1000, { dateStyle: 'medium', timeStyle: 'short' });
const authorOf = (item: Received | Replied) => (isReceived(item) ? accountText.messages.fromGuest : item.by);
const textOf = (item: Received | Replied) => (isReceived(item) ? item.text : item.reply);

/** Texts stay text: a link that could be clicked would show its owner the reader's address. */
export function ConversationView({ account, conversation, covered }: Props & { covered: boolean }) {
  const { inbox } = account;
  const { items, line, handler, muted, ids } = conversation;
  const words = accountText.messages;
  const { attempt, notice } = useAttempt();
  const isOwn = handler === account.device.username;

  // A message that arrives while nobody looks must stay unread, for the other members too.
  const unseen = !covered && isUnread(conversation) && lastReceived(conversation)?.id;
  const markRead = useEffectEvent(() => document.hasFocus() && attempt(inbox.markRead(conversation)));
  useEffect(() => {
    if (!unseen) return;
    const mark = () => void markRead();
    mark();
    addEventListener('focus', mark);
    return () => removeEventListener('focus', mark);
  }, [unseen]);

  return (
    <>
      <ol className="thread">
        {items.map((item) => (
          <li key={item.id} data-from={isReceived(item) ? 'there' : 'here'}>
            <small>
              <bdi>{authorOf(item)}</bdi> · {dateOf(item.time)}
            </small>
            {textOf(item) && <p translate="no">{textOf(item)}</p>}
            {isReceived(item) && item.attachments.length > 0 && <Attachments inbox={inbox} message={item} />}
          </li>
        ))}
      </ol>
      <small>{fill(words.expires, { date: dateOf(Math.min(...items.map(({ expires }) => expires))) })}</small>
      {lastReceived(conversation) && <ReplyForm account={account} conversation={conversation} />}
      <div className="actions">
        {line !== undefined && (
          <button
            type="button"
            className="button quiet"
            onClick={() => attempt(inbox.handle(conversation, !isOwn))}
          >
            {isOwn ? words.release : words.handle}
          </button>
        )}
        <button
          type="button"
          className="button quiet"
          onClick={() => attempt(inbox.mute(conversation, !muted))}
        >
          {muted ? words.unmute : words.mute}
        </button>
        <button
          type="button"
          className="button quiet"
          onClick={() => saveFile(transcriptOf(conversation), 'conversation.txt')}
        >
          {words.export}
        </button>
        <Confirm
          label={words.erase}
          question={words.erasing}
          yes={words.erased}
          act={() => inbox.erase(ids)}
        />
      </div>
      {notice}
    </>
  );
}

function ReplyForm({ account, conversation }: Props) {
  const words = accountText.messages;
  const own = drafts.get(account) ?? new Map<string, string>();
  drafts.set(account, own);
  // The id stays with its text, so that a reply whose answer was lost is not sent twice.
  const [draft, setDraft] = useState(() => ({ text: own.get(conversation.guest) ?? '', id: newNoteId() }));
  const [isSending, setSending] = useState(false);
  const { attempt, notice } = useAttempt();
  const reply = draft.text.trim();
  const fits = fitsInReply(reply);

  function type(typed: string) {
    own.set(conversation.guest, typed);
    setDraft({ text: typed, id: newNoteId() });
  }

  return (
    <form
      className="stack tight"
      onSubmit={(event) => {
        event.preventDefault();
        if (!reply || !fits || isSending) return;
        setSending(true);
        const sending = account.inbox.reply(conversation, reply, draft.id);
        attempt(sending.then(() => type('')).finally(() => setSending(false)));
      }}
    >
      <TextArea
        label={words.reply}
        hint={words.replyHint}
        rows={3}
        readOnly={isSending}
        value={draft.text}
        onChange={({ target }) => type(target.value)}
      />
      {!conversation.isOpen && <Notice warning {...words.linkClosed} />}
      {!fits && <Notice warning {...words.tooLong} />}
      {notice}
      <button type="submit" className="button" aria-disabled={isSending}>
        {isSending ? text.messages.sending : text.messages.send}
      </button>
    </form>
  );
}

/** Every line that a person wrote is indented, so that a guest cannot write what looks like a member's reply. */
function transcriptOf({ label, items }: Conversation): Blob {
  const blocks = items.map((item) => {
    const files = isReceived(item)
      ? item.attachments.map(({ name, size }) => `[${safeName(name)}, ${formatSize(size)}]`)
      : [];
    const lines = textOf(item)
      .split(/\r\n|[\n\v\f\r\u0085\u2028\u2029]/)
      .map((one) => `    ${one}`);
    return [`${authorOf(item)}, ${new Date(item.time * 1000).toISOString()}`, ...lines, ...files].join('\n');
  });
  return new Blob([[label, ...blocks].join('\n\n'), '\n']);
}
