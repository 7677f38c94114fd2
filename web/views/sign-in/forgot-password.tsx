import { recover } from '../../features/account/security.ts';
import { accountText } from '../../text/account-text.ts';
import { AccountPage } from '../common/account-page.tsx';
import { Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { NewPasswordFields, newPasswordOf } from '../common/new-password.tsx';
import { SavedAs } from '../common/saved-as.tsx';
import { BorrowedChoice, requireStorage } from './borrowed-choice.tsx';
import { UserField } from './user-field.tsx';

export function ForgotPassword({ onEnter, onBack }: { onEnter(address: string): void; onBack(): void }) {
  return (
    <AccountPage>
      <section className="card stack">
        <div className="stack tight">
          <h1>{accountText.account.forgot.title}</h1>
          <p className="muted">{accountText.account.forgot.lead}</p>
        </div>
        <Form
          submit={accountText.account.forgot.submit}
          working={accountText.signIn.working}
          action={async (field) => {
            await requireStorage();
            onEnter(await recover(field('user'), field('code'), await newPasswordOf(field, field('user'))));
          }}
        >
          <SavedAs />
          <UserField autoFocus />
          <Field label={accountText.account.forgot.code} name="code" autoComplete="off" required />
          <NewPasswordFields label={accountText.account.password.next} />
          <BorrowedChoice />
        </Form>
      </section>
      <section className="card stack tight">
        <h2>{accountText.account.forgot.without}</h2>
        <p>{accountText.account.forgot.reset}</p>
        <ul className="points">
          {Object.values(accountText.account.forgot.losses).map((loss) => (
            <li key={loss}>{loss}</li>
          ))}
        </ul>
        <small>{accountText.account.forgot.stillIn}</small>
      </section>
      <button type="button" className="button quiet aside" onClick={onBack}>
        {accountText.account.forgot.back}
      </button>
    </AccountPage>
  );
}
