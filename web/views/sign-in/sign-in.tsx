import { ArrowRight } from 'lucide-react';
import { type MouseEvent, useState } from 'react';
import type { Departure } from '../../features/account/account.ts';
import { signIn } from '../../features/account/enrol.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { AccountPage } from '../common/account-page.tsx';
import { Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { Notice } from '../common/notice.tsx';
import { ContactOffer } from '../contacts/offer.tsx';
import { JoinOffer } from '../links/joining.tsx';
import { ForgotPassword } from './forgot-password.tsx';

interface Props {
  /** The accounts that this browser holds. */
  stored: string[];
  departure?: Departure;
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

  if (forgot) return <ForgotPassword onEnter={onEnter} onBack={() => setForgot(false)} />;
  return (
    <AccountPage>
      <ContactOffer />
      <JoinOffer />
      {departure && (
        <Notice
          {...(departure === 'revoked'
            ? accountText.failures.device_revoked
            : accountText.departures[departure])}
          warning={departure !== 'signed_out' && departure !== 'deleted'}
        />
      )}
      {unsaved > 0 && <Notice warning {...fill(accountText.account.unsaved.unsent, { count: unsaved })} />}
      {returning && (
        <section className="card stack">
          <h1>{accountText.signIn.stored}</h1>
          <div className="stack tight">
            {stored.map((address) => (
              <button key={address} type="button" className="button account" onClick={() => onEnter(address)}>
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
          action={async (field) => onEnter(await signIn(field('user'), field('password')))}
        >
          <Field
            label={accountText.signIn.user}
            name="user"
            autoComplete="username"
            required
            autoFocus={!returning}
          />
          <Field
            label={accountText.password}
            name="password"
            type="password"
            autoComplete="current-password"
            required
          />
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
