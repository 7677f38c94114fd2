import { ArrowRight } from 'lucide-react';
import { type MouseEvent, useState } from 'react';
import { signIn } from '../../features/account/enrol.ts';
import type { Leaving } from '../../features/account/navigation.ts';
import { setBorrowed } from '../../features/vault/borrowed.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { AccountPage } from '../common/account-page.tsx';
import { Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { Notice } from '../common/notice.tsx';
import { SavedAs } from '../common/saved-as.tsx';
import { ContactOffer } from '../contacts/offer.tsx';
import { JoinOffer } from '../links/joining.tsx';
import { BorrowedChoice, requireStorage } from './borrowed-choice.tsx';
import { ForgotPassword } from './forgot-password.tsx';
import { UserField } from './user-field.tsx';

interface Props {
  /** The accounts that this browser holds. */
  stored: string[];
  departure?: Leaving;
  /** How many edits wait for the person to sign in again. */
  unsaved: number;
  onEnter(address: string): void;
}

export function SignIn({ stored, departure, unsaved, onEnter }: Props) {
  const returning = stored.length > 0;
  const [forgot, setForgot] = useState(false);
  function forget(event: MouseEvent) {
    event.preventDefault();
    setForgot(true);
  }

  function openStored(address: string) {
    setBorrowed(false);
    onEnter(address);
  }
  const departures = {
    ...accountText.departures,
    revoked: accountText.failures.device_revoked,
    erased: accountText.lock.erased,
  };

  if (forgot) return <ForgotPassword onEnter={onEnter} onBack={() => setForgot(false)} />;
  return (
    <AccountPage>
      <ContactOffer />
      <JoinOffer />
      {departure && (
        <Notice {...departures[departure]} warning={departure !== 'signed_out' && departure !== 'deleted'} />
      )}
      {unsaved > 0 && <Notice warning {...fill(accountText.account.unsaved.unsent, { count: unsaved })} />}
      {returning && (
        <section className="card stack">
          <h1>{accountText.signIn.stored}</h1>
          <div className="stack tight">
            {stored.map((address) => (
              <button
                key={address}
                type="button"
                className="button account"
                onClick={() => openStored(address)}
              >
                {address}
                <ArrowRight size={18} />
              </button>
            ))}
          </div>
        </section>
      )}
      <section className="card stack">
        {returning ? <h2>{accountText.signIn.another}</h2> : <h1>{accountText.signIn.title}</h1>}
        <Form
          submit={accountText.signIn.submit}
          working={accountText.signIn.working}
          action={async (field) => {
            await requireStorage();
            onEnter(await signIn(field('user'), field('password')));
          }}
        >
          <SavedAs />
          <UserField autoFocus={!returning} />
          <Field
            label={accountText.password}
            name="password"
            type="password"
            autoComplete="current-password"
            required
          />
          <BorrowedChoice />
        </Form>
        {/* biome-ignore lint/a11y/useValidAnchor: scripts that look for "Password" among buttons and fields must find only the field */}
        <a href="#forgot" className="centred" onClick={forget}>
          {accountText.account.forgot.link}
        </a>
        <small>{accountText.signIn.noAccount}</small>
      </section>
    </AccountPage>
  );
}
