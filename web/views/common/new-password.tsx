import { checkNewPassword, MIN_PASSWORD_LENGTH } from '../../features/account/password.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { Field } from './fields.tsx';

export function NewPasswordFields({ label, autoFocus }: { label: string; autoFocus?: boolean }) {
  const secret = { type: 'password', autoComplete: 'new-password' };
  return (
    <>
      <Field
        label={label}
        hint={fill(accountText.invitation.hint, { length: MIN_PASSWORD_LENGTH })}
        name="password"
        autoFocus={autoFocus}
        {...secret}
      />
      <Field label={accountText.invitation.repeat} name="repeated" {...secret} />
    </>
  );
}

/** What was typed into those fields, if it will do. */
export function newPasswordOf(field: (name: string) => string): string {
  checkNewPassword(field('password'), field('repeated'));
  return field('password');
}
