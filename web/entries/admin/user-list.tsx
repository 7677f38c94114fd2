import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { AccountSummary, Invitation, UserAction } from '../../../shared/api/admin.ts';
import { Choice, Field } from '../../views/common/fields.tsx';
import { Notice } from '../../views/common/notice.tsx';
import type { AdminApi } from './api.ts';
import { useAttempt } from './attempt.tsx';
import { Dialog, InvitationDialog } from './dialogs.tsx';
import { admin } from './text.ts';
import type { Users } from './use-users.ts';

const words = admin.users;

interface Change {
  action: Exclude<UserAction, 'invite'>;
  user: AccountSummary;
}

export function UserList({ api, list }: { api: AdminApi; list: Users }) {
  const [asked, setAsked] = useState<Change>();
  const [invitation, setInvitation] = useState<Invitation & { note?: string }>();
  const [outcome, setOutcome] = useState('');
  const heading = useRef<HTMLHeadingElement>(null);
  /** The button of a row that last had the focus. */
  const opener = useRef<HTMLElement>(null);

  // A row may go at any time, through a change that was made elsewhere. The focus must not go with it.
  useEffect(() => {
    if (asked || invitation || opener.current?.isConnected !== false) return;
    opener.current = null;
    if (document.activeElement === document.body) heading.current?.focus({ preventScroll: true });
  });

  async function perform({ action, user }: Change, force: boolean) {
    const { address, inviteUrl } = await api.change(action, user.address, force);
    list.reload();
    // Nothing outside an open dialog can take the focus, and a removed user's button is gone.
    flushSync(() => setAsked(undefined));
    (action === 'remove' ? heading : opener).current?.focus();
    setOutcome(words.outcomes[action](address));
    const note = user.state === 'disabled' ? admin.invitation.disabled : undefined;
    if (inviteUrl) setInvitation({ address, inviteUrl, note });
  }

  return (
    <section className="card stack" aria-labelledby="users">
      <div className="heading">
        <h2 id="users" ref={heading} tabIndex={-1}>
          {words.title}
        </h2>
        <small>{words.count(list.matches)}</small>
      </div>
      <Field
        label={words.search}
        type="search"
        value={list.search}
        maxLength={320}
        onChange={(event) => list.find(event.target.value)}
      />
      <p aria-live="polite" className="outcome">
        {outcome}
      </p>
      {list.stale && <Notice warning {...words.stale} />}
      {list.pages > 1 && <Pager {...list} />}
      {list.matches === 0 && <p className="muted">{list.search.trim() ? words.noMatch : words.none}</p>}
      <ul className="users">
        {list.users.map((user) => (
          <li key={user.address}>
            <p>
              <strong>{user.address.split('@')[0]}</strong>
              <small data-state={user.state}>{words.summary(user)}</small>
            </p>
            <div>
              {(['reset', user.state === 'disabled' ? 'enable' : 'disable', 'remove'] as const).map(
                (action) => (
                  <button
                    key={action === 'enable' ? 'disable' : action}
                    type="button"
                    className="button quiet"
                    aria-label={`${words.actions[action]} ${user.address}`}
                    onFocus={(event) => {
                      opener.current = event.currentTarget;
                    }}
                    onClick={(event) => {
                      // Safari does not focus a button that is clicked.
                      opener.current = event.currentTarget;
                      setAsked({ action, user });
                    }}
                  >
                    {words.actions[action]}
                  </button>
                ),
              )}
            </div>
          </li>
        ))}
      </ul>
      {asked && (
        <Question {...asked} perform={(force) => perform(asked, force)} onClose={() => setAsked(undefined)} />
      )}
      {invitation && <InvitationDialog {...invitation} onClose={() => setInvitation(undefined)} />}
    </section>
  );
}

/** It stands above the list, so that its buttons stay in place when a page is shorter. */
function Pager({ page, pages, turnTo }: Users) {
  const turn = (to: number, label: string, Icon: typeof ChevronLeft) => {
    const exists = to >= 0 && to < pages;
    return (
      <button
        type="button"
        className="button icon"
        aria-label={label}
        title={label}
        aria-disabled={!exists}
        data-repeats
        onClick={() => exists && turnTo(to)}
      >
        <Icon size={20} />
      </button>
    );
  };
  return (
    <nav className="pager" aria-label={words.pages}>
      {turn(page - 1, words.previous, ChevronLeft)}
      <small aria-live="polite">{words.page(page + 1, pages)}</small>
      {turn(page + 1, words.next, ChevronRight)}
    </nav>
  );
}

function Question({
  action,
  user,
  perform,
  onClose,
}: Change & { perform(force: boolean): Promise<void>; onClose(): void }) {
  const { busy, run, error, notice } = useAttempt();
  const [force, setForce] = useState(false);
  const { title, detail } = words.questions[action](user.address);
  const confirm = (
    <button
      type="button"
      className="button primary"
      data-action={action}
      aria-disabled={busy}
      onClick={() => run(() => perform(force))}
    >
      {words.actions[action]}
    </button>
  );
  return (
    <Dialog title={title} close={admin.cancel} action={confirm} onClose={onClose}>
      <p>{detail}</p>
      {notice}
      {(force || error?.code === 'last_owner') && (
        <Choice
          type="checkbox"
          label={words.force.title}
          detail={words.force.detail}
          checked={force}
          onChange={({ target }) => setForce(target.checked)}
        />
      )}
    </Dialog>
  );
}
