import { useCallback, useEffect, useState } from 'react';
import { Failure, failureOf } from '../../base/failure.ts';
import { lookUpInvitation } from '../../features/account/api.ts';
import { createAccount } from '../../features/account/enrol.ts';
import { text } from '../../text/en.ts';
import { Form } from '../common/form.tsx';
import { NewPasswordFields, newPasswordOf } from '../common/new-password.tsx';
import { Obstacle } from '../common/obstacle.tsx';
import { Page } from '../common/page.tsx';

interface Props {
  token: string;
  onEnter(address: string): void;
  onLeave(): void;
}

const words = text.invitation;

export function Invitation({ token, onEnter, onLeave }: Props) {
  const [found, setFound] = useState<{ address: string } | Failure>();
  const lookUp = useCallback(() => {
    setFound(undefined);
    void lookUpInvitation(token).catch(failureOf).then(setFound);
  }, [token]);
  useEffect(lookUp, [lookUp]);

  if (!found) {
    return (
      <Page>
        <p className="muted centred">{words.checking}</p>
      </Page>
    );
  }
  if (found instanceof Failure) {
    const final = found.code === 'invitation_unknown';
    return (
      <Obstacle failure={found}>
        <button type="button" className="button primary" onClick={final ? onLeave : lookUp}>
          {final ? words.leave : text.retry}
        </button>
      </Obstacle>
    );
  }

  const { address } = found;
  async function create(field: (name: string) => string) {
    onEnter(await createAccount(token, address, newPasswordOf(field)));
  }

  return (
    <Page>
      <section className="card stack">
        <div className="stack tight">
          <h1>{words.title}</h1>
          <p className="muted">{words.lead}</p>
          <p className="invited">{address}</p>
        </div>
        <Form submit={words.submit} working={words.working} action={create}>
          {/* Password managers file the password under this name. */}
          <input hidden readOnly autoComplete="username" value={address} />
          <NewPasswordFields label={text.password} autoFocus />
        </Form>
        <small>{words.recovery}</small>
      </section>
      <button type="button" className="button quiet aside" onClick={onLeave}>
        {words.skip}
      </button>
    </Page>
  );
}
