import { useState } from 'react';
import { checkNewPassword, generatePassword, MIN_PASSWORD_LENGTH } from '../../features/account/password.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { CopyButton } from './copy-button.tsx';
import { Field } from './fields.tsx';

/** The fields hold their own values, so that the password is in no attribute of the page. */
export function NewPasswordFields({ label, autoFocus }: { label: string; autoFocus?: boolean }) {
  const words = accountText.invitation;
  const [generated, setGenerated] = useState<string>();
  const secret = { type: 'password', autoComplete: 'new-password', onInput: () => setGenerated(undefined) };
  function generate(form: HTMLFormElement | null) {
    const password = generatePassword();
    for (const name of ['password', 'repeated'])
      Object.assign(form?.elements.namedItem(name) ?? {}, { value: password });
    setGenerated(password);
  }
  return (
    <>
      <Field
        label={label}
        hint={fill(words.hint, { length: MIN_PASSWORD_LENGTH })}
        name="password"
        autoFocus={autoFocus}
        {...secret}
      />
      <Field label={words.repeat} name="repeated" {...secret} />
      <div className="stack tight" aria-live="polite">
        {generated && (
          <>
            <code className="recovery-code" translate="no" dir="ltr">
              {generated}
            </code>
            <div className="row">
              <small>{words.generated}</small>
              <CopyButton value={generated} />
            </div>
          </>
        )}
        <button
          type="button"
          className="button quiet"
          onClick={({ currentTarget }) => generate(currentTarget.form)}
        >
          {words.generate}
        </button>
      </div>
    </>
  );
}

/** What was typed into those fields, if it will do for the account with that address. */
export async function newPasswordOf(field: (name: string) => string, address: string): Promise<string> {
  await checkNewPassword(field('password'), field('repeated'), address);
  return field('password');
}
