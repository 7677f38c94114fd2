import { BellOff, Inbox as InboxIcon, Mail, MailOpen } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { Account } from '../../features/account/account.ts';
import { type Conversation, isUnread, timeOf } from '../../features/messages/conversations.ts';
import { accountText } from '../../text/account-text.ts';
import { fill, formatDate } from '../../text/text.ts';
import { Item } from '../common/disclosure.tsx';
import { FailureNotice } from '../common/failure-notice.tsx';
import { Notice } from '../common/notice.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { useInbox } from '../common/use-inbox.ts';
import { Empty } from '../contacts/parts.tsx';
import { Confirm } from '../links/controls.tsx';
import { ConversationView } from './conversation.tsx';

/** More are drawn when the person asks. */
const PAGE = 50;

export function UnreadBadge({ account }: ScreenProps) {
  const count = useInbox(account.inbox).conversations?.filter(isUnread).length;
  if (!count) return null;
  return (
    <span className="badge" role="img" aria-label={fill(accountText.messages.unreadCount, { count })}>
      {count}
    </span>
  );
}

/** For every screen. It comes back when the page is next opened. */
export function NearlyFull({ account }: { account: Account }) {
  const full = useInbox(account.inbox).links.filter(({ isNearlyFull }) => isNearlyFull);
  const [dismissed, setDismissed] = useState<string[]>([]);
  const link = full.find(({ alias }) => !dismissed.includes(alias));
  if (!link) return null;
  const dismiss = () => setDismissed([...dismissed, link.alias]);
  return (
    <Notice warning {...fill(accountText.messages.nearlyFull, { label: link.label })} onDismiss={dismiss} />
  );
}

export function MessagesScreen({ account, covered }: ScreenProps) {
  const { inbox, push } = account;
  const { conversations, waiting, unreadable, failure } = useInbox(inbox);
  const [shown, setShown] = useState(PAGE);
  useEffect(() => void Promise.allSettled([inbox.refresh(), push.dismiss()]), [inbox, push]);
  const words = accountText.messages;
  // Muted ones go last, so that they cannot push the others out of sight.
  const sorted = conversations?.toSorted((a, b) => Number(a.muted) - Number(b.muted)) ?? [];
  return (
    <>
      <div className="title">
        <h1>{words.title}</h1>
      </div>
      {failure && <FailureNotice failure={failure} />}
      {waiting.map((line) => (
        <Notice key={line} {...fill(words.waiting, { line })} />
      ))}
      {unreadable.length > 0 && (
        <Notice warning {...fill(words.unreadable, { count: unreadable.length })}>
          <Confirm
            label={words.erase}
            question={words.erasingUnreadable}
            yes={words.erased}
            act={() => inbox.erase(unreadable)}
          />
        </Notice>
      )}
      {!conversations && !failure && <p className="muted centred">{accountText.links.loading}</p>}
      {conversations?.length === 0 && waiting.length === 0 && <Empty icon={InboxIcon} {...words.empty} />}
      {sorted.length > 0 && (
        <ul className="card list">
          {sorted.slice(0, shown).map((conversation) => (
            <Row
              key={`${conversation.alias} ${conversation.guest}`}
              {...{ account, conversation, covered }}
            />
          ))}
        </ul>
      )}
      {sorted.length > shown && (
        <button type="button" className="button aside" onClick={() => setShown(shown + PAGE)}>
          {words.more}
        </button>
      )}
    </>
  );
}

/** It shows nothing of what was written, since others may see the screen. */
function Row(props: { account: Account; conversation: Conversation; covered: boolean }) {
  const { conversation } = props;
  const { label, line, handler, muted, guest } = conversation;
  const words = accountText.messages;
  const unread = isUnread(conversation);
  const facts = [
    unread && words.unread,
    muted && words.muted,
    line,
    fill(words.guest, { tag: guest.replace(/[\W_]/g, '').slice(0, 4).toUpperCase() }),
    formatDate(timeOf(conversation) * 1000, {
      month: 'short',
      day: 'numeric',
      hour: 'numeric',
      minute: 'numeric',
    }),
    line !== undefined && handler && fill(words.handledBy, { user: handler }),
  ];
  const Icon = muted ? BellOff : unread ? Mail : MailOpen;
  return (
    <Item
      portrait={<Icon size={18} />}
      title={label}
      detail={facts.filter(Boolean).join(' · ')}
      alarming={unread}
    >
      {() => <ConversationView {...props} />}
    </Item>
  );
}
