import {
  BellOff,
  Clock,
  EyeOff,
  type LucideIcon,
  PhoneIncoming,
  PhoneMissed,
  PhoneOff,
  PhoneOutgoing,
  Trash2,
} from 'lucide-react';
import { useEffect } from 'react';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import { blockOf } from '../../features/contacts/call-screening.ts';
import { isMissed } from '../../features/contacts/history.ts';
import { type Entry, history, names } from '../../features/contacts/sections.ts';
import { accountText } from '../../text/account-text.ts';
import { fill, formatDate } from '../../text/text.ts';
import { Item, useOpener } from '../common/disclosure.tsx';
import { formatDuration } from '../common/duration.ts';
import { Notice } from '../common/notice.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { useAccountData } from '../common/use-account-data.ts';
import { useAttempt } from '../common/use-attempt.tsx';
import { BlockButton, CallButton, Empty, type ListProps, NameForm } from './parts.tsx';

const ICONS: Partial<Record<Entry['result'], LucideIcon>> = {
  missed: PhoneMissed,
  silenced: BellOff,
  declined: PhoneOff,
};

const unseenIn = (vault: VaultContents | undefined): string[] =>
  vault ? history.of(vault).entries.flatMap((entry) => (isMissed(entry) && !entry.seen ? entry.id : [])) : [];

export function MissedBadge({ account }: ScreenProps) {
  const { length } = unseenIn(useAccountData(account));
  if (length === 0) return null;
  return (
    <span className="badge" role="img" aria-label={fill(accountText.history.unseen, { count: length })}>
      {length}
    </span>
  );
}

export function History(props: ScreenProps) {
  const { account, covered } = props;
  const vault = useAccountData(account);
  const clearing = useOpener();
  const { attempt, notice } = useAttempt();
  useEffect(() => {
    const ids = covered ? [] : unseenIn(vault);
    // If the mark cannot be stored, the calls are new again after a reload.
    if (ids.length > 0) void Promise.allSettled([account.data.hold({ type: 'seen', ids })]);
  }, [account, vault, covered]);
  if (!vault) return null;
  const { keep, entries, clears = 0 } = history.of(vault);

  function clear() {
    clearing.close();
    attempt(account.data.edit({ type: 'clearHistory', clears }));
  }

  return (
    <>
      <div className="title">
        <h1>{accountText.history.title}</h1>
        {entries.length > 0 && (
          <button type="button" className="button" {...clearing.button}>
            {clearing.isOpen ? accountText.account.cancel : accountText.history.clear}
          </button>
        )}
      </div>
      {clearing.isOpen && (
        <Notice warning {...accountText.history.clearing}>
          <button type="button" className="button" onClick={clear}>
            {accountText.history.confirm}
          </button>
        </Notice>
      )}
      {notice}
      {entries.length === 0 ? (
        <Empty
          icon={keep ? Clock : EyeOff}
          {...(keep ? accountText.history.empty : accountText.history.off)}
        />
      ) : (
        <ul className="card list">
          {entries.map((entry) => (
            <PastCall key={entry.id} {...props} vault={vault} entry={entry} />
          ))}
        </ul>
      )}
    </>
  );
}

function PastCall({ entry, ...props }: ListProps & { entry: Entry }) {
  const { account, vault } = props;
  const { attempt, notice } = useAttempt();
  const { id, user, domain, link, out, unproven, result, seconds } = entry;
  const address = user && `${user}@${domain}`;
  const saved = address ? names.of(vault)[address] : undefined;
  // A contact's name is lent only to a caller who proved that they are that contact.
  const title = link ?? (unproven ? undefined : saved) ?? address ?? accountText.call.hidden;
  const date = new Date(entry.at * 1000);
  const facts = [
    out && result === 'answered' ? accountText.history.outgoing : accountText.history.results[result],
    seconds !== undefined && formatDuration(seconds * 1000),
    formatDate(
      date,
      date.toDateString() === new Date().toDateString()
        ? { timeStyle: 'short' }
        : { month: 'short', day: 'numeric' },
    ),
    unproven && accountText.history.unproven,
  ];
  const origin =
    link === undefined
      ? (address ?? fill(accountText.call.hiddenFrom, { domain }))
      : accountText.history.byLink;
  const Icon = out ? PhoneOutgoing : (ICONS[result] ?? PhoneIncoming);
  return (
    <Item
      portrait={<Icon size={18} />}
      title={title}
      detail={facts.filter(Boolean).join(' · ')}
      alarming={isMissed(entry)}
      action={address && <CallButton {...props} address={address} name={title} />}
    >
      {(close) => (
        <>
          <small>
            {origin} · {formatDate(date, { dateStyle: 'full', timeStyle: 'short' })}
          </small>
          {address && !saved && <NameForm account={account} address={address} onSaved={close} />}
          <div className="actions">
            {link === undefined && (
              <BlockButton
                {...props}
                whom={blockOf(entry)}
                label={address ? undefined : fill(accountText.history.blockDomain, { domain })}
              />
            )}
            <button
              type="button"
              className="button quiet"
              onClick={() => attempt(account.data.edit({ type: 'erase', ids: [id] }))}
            >
              <Trash2 size={16} />
              {accountText.history.erase}
            </button>
            {notice}
          </div>
        </>
      )}
    </Item>
  );
}
