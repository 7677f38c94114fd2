import { useCallback, useEffect, useState } from 'react';
import type { PinnedHome } from '../../../shared/api/entry.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import { lookUpInvitation } from '../../features/account/api.ts';
import { createAccount } from '../../features/account/enrol.ts';
import { accountText } from '../../text/account-text.ts';
import { text } from '../../text/text.ts';
import { AccountPage } from '../common/account-page.tsx';
import { EntryCaveat } from '../common/entry-caveat.tsx';
import { Form } from '../common/form.tsx';
import { NewPasswordFields, newPasswordOf } from '../common/new-password.tsx';
import { Obstacle } from '../common/obstacle.tsx';
import { SavedAs } from '../common/saved-as.tsx';
import { BorrowedChoice, requireStorage } from './borrowed-choice.tsx';

interface Props {
  token: string;
  /** If the invitation leads through an entry. */
  home: PinnedHome | undefined;
  onEnter(address: string): void;
  onLeave(): void;
}

export function Invitation({ token, home, onEnter, onLeave }: Props) {
  const [found, setFound] = useState<{ address: string } | Failure>();
  const { domain, key } = home ?? {};
  const lookUp = useCallback(() => {
    setFound(undefined);
    void lookUpInvitation(token, domain && key ? { domain, key } : undefined)
      .catch(failureOf)
      .then(setFound);
  }, [token, domain, key]);
  useEffect(lookUp, [lookUp]);

  if (!found) {
    return (
      <AccountPage>
        <p className="muted centred">{accountText.invitation.checking}</p>
      </AccountPage>
    );
  }
  if (found instanceof Failure) {
    const final = found.code === 'invitation_unknown';
    return (
      <Obstacle failure={found}>
        <button type="button" className="button primary" onClick={final ? onLeave : lookUp}>
          {final ? accountText.invitation.leave : text.retry}
        </button>
      </Obstacle>
    );
  }

  const { address } = found;
  async function create(field: (name: string) => string) {
    await requireStorage();
    onEnter(await createAccount(token, address, await newPasswordOf(field, address)));
  }

  return (
    <AccountPage>
      <section className="card stack">
        <div className="stack tight">
          <h1>{accountText.invitation.title}</h1>
          <p className="muted">{accountText.invitation.lead}</p>
          <p className="invited">{address}</p>
        </div>
        <Form submit={accountText.invitation.submit} working={accountText.invitation.working} action={create}>
          <SavedAs />
          <NewPasswordFields label={accountText.password} autoFocus />
          <BorrowedChoice />
        </Form>
        <small>{accountText.invitation.recovery}</small>
        {home && <EntryCaveat domain={home.domain} />}
      </section>
      <button type="button" className="button quiet aside" onClick={onLeave}>
        {accountText.invitation.skip}
      </button>
    </AccountPage>
  );
}
