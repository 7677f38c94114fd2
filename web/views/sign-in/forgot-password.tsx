import { recover } from '../../features/account/security.ts';
import { text } from '../../text/en.ts';
import { Field, Form } from '../common/form.tsx';
import { NewPasswordFields, newPasswordOf } from '../common/new-password.tsx';
import { Page } from '../common/page.tsx';

const words = text.account.forgot;

export function ForgotPassword({ onEnter, onBack }: { onEnter(address: string): void; onBack(): void }) {
  return (
    <Page>
      <section className="card stack">
        <div className="stack tight">
          <h1>{words.title}</h1>
          <p className="muted">{words.lead}</p>
        </div>
        <Form
          submit={words.submit}
          working={text.signIn.working}
          action={async (field) => onEnter(await recover(field('user'), field('code'), newPasswordOf(field)))}
        >
          <Field label={text.signIn.user} name="user" autoComplete="username" required autoFocus />
          <Field label={words.code} name="code" autoComplete="off" required />
          <NewPasswordFields label={text.account.password.next} />
        </Form>
      </section>
      <section className="card stack tight">
        <h2>{words.without}</h2>
        <p>{words.reset}</p>
        <ul className="points">
          {words.losses.map((loss) => (
            <li key={loss}>{loss}</li>
          ))}
        </ul>
        <small>{words.stillIn}</small>
      </section>
      <button type="button" className="button quiet aside" onClick={onBack}>
        {words.back}
      </button>
    </Page>
  );
}
