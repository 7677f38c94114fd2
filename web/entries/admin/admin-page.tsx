import { Lock } from 'lucide-react';
import { useCallback, useState } from 'react';
import type { Health, UserPage } from '../../../shared/api/admin.ts';
import { Field } from '../../views/common/fields.tsx';
import { Page } from '../../views/common/page.tsx';
import { AddPeople } from './add-people.tsx';
import { type AdminApi, type AdminError, adminApi } from './api.ts';
import { useAttempt } from './attempt.tsx';
import { HealthPanel, useHealth } from './health.tsx';
import { admin } from './text.ts';
import { EVERYONE, useUsers } from './use-users.ts';
import { UserList } from './user-list.tsx';

interface Session {
  api: AdminApi;
  health: Health;
  users: UserPage;
}

export function AdminPage() {
  const [{ session, cause }, setState] = useState<{ session?: Session; cause?: AdminError }>({});
  const lock = useCallback((cause?: AdminError) => setState({ cause }), []);
  return session ? (
    <Dashboard session={session} onLock={lock} />
  ) : (
    <Unlock cause={cause} onOpen={(session) => setState({ session })} />
  );
}

function Unlock({ cause, onOpen }: { cause: AdminError | undefined; onOpen(session: Session): void }) {
  const { busy, run, notice } = useAttempt(cause);
  async function open(token: string) {
    const api = adminApi(token.trim());
    onOpen({ api, health: await api.health(), users: await api.search(EVERYONE) });
  }
  return (
    <Page footer={<p className="tagline">{admin.promise}</p>}>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          const token = String(new FormData(event.currentTarget).get('token'));
          void run(() => open(token));
        }}
      >
        <h1>{admin.title}</h1>
        <Field
          label={admin.unlock.token}
          hint={admin.unlock.hint}
          name="token"
          type="password"
          autoComplete="current-password"
          required
          autoFocus
        />
        {notice}
        <button type="submit" className="button primary" aria-disabled={busy}>
          {admin.unlock.submit}
        </button>
      </form>
    </Page>
  );
}

function Dashboard({ session, onLock }: { session: Session; onLock(cause?: AdminError): void }) {
  const { api } = session;
  const reading = useHealth(api, session.health, onLock);
  const list = useUsers(api, session.users);
  const state = reading.lost ? 'lost' : reading.health.state;
  const tools = (
    <>
      <span role="status" className="status" data-status={state === 'ready' ? state : 'offline'}>
        {admin.states[state]}
      </span>
      <button
        type="button"
        className="button quiet icon"
        aria-label={admin.lock}
        title={admin.lock}
        onClick={() => onLock()}
      >
        <Lock size={20} />
      </button>
    </>
  );
  return (
    <Page tools={tools} footer={<p className="tagline">{admin.promise}</p>} wide>
      <h1 className="across">{reading.health.domain}</h1>
      <HealthPanel {...reading} />
      <AddPeople api={api} onChange={list.reload} />
      <UserList api={api} list={list} />
    </Page>
  );
}
