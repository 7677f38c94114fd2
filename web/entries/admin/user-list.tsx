import { useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { AccountSummary, Invitation, UserAction } from '../../../shared/api/admin.ts';
import { Choice, Field } from '../../views/common/fields.tsx';
import type { AdminApi } from './api.ts';
import { useAttempt } from './attempt.tsx';
import { Dialog, InvitationDialog } from './dialogs.tsx';
import { admin } from './text.ts';

/** A longer list is searched, not scrolled. */
const SHOWN = 50;
const words = admin.users;

interface Change {
  action: Exclude<UserAction, 'invite'>;
  user: AccountSummary;
}

interface Props {
  api: AdminApi;
  users: AccountSummary[];
  onChange(): Promise<void>;
}

export function UserList({ api, users, onChange }: Props) {
  const [search, setSearch] = useState('');
  const [asked, setAsked] = useState<Change>();
  const [invitation, setInvitation] = useState<Invitation & { note?: string }>();
  const [outcome, setOutcome] = useState('');
  const heading = useRef<HTMLHeadingElement>(null);
  const opener = useRef<HTMLElement>(null);
  const found = users.filter(({ address }) => address.includes(search.trim().toLowerCase()));

  async function perform({ action, user }: Change, force: boolean) {
    const { address, inviteUrl } = await api.change(action, user.address, force);
    await onChange();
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
        <small>{words.shown(Math.min(found.length, SHOWN), users.length)}</small>
      </div>
      <Field
        label={words.search}
        type="search"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <p aria-live="polite" className="outcome">
        {outcome}
      </p>
      {found.length === 0 && <p className="muted">{users.length === 0 ? words.none : words.noMatch}</p>}
      <ul className="users">
        {found.slice(0, SHOWN).map((user) => (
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
                    onClick={(event) => {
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
      {found.length > SHOWN && <small>{words.more}</small>}
      {asked && (
        <Question {...asked} perform={(force) => perform(asked, force)} onClose={() => setAsked(undefined)} />
      )}
      {invitation && <InvitationDialog {...invitation} onClose={() => setInvitation(undefined)} />}
    </section>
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
