import type { Account } from '../../features/account/account.ts';
import { text } from '../../text/en.ts';
import { Field } from '../common/form.tsx';

export function CurrentPassword({ account }: { account: Account }) {
  return (
    <>
      {/* Password managers file the password under this name. */}
      <input hidden readOnly autoComplete="username" value={account.address} />
      <Field
        label={text.account.password.current}
        name="current"
        type="password"
        autoComplete="current-password"
        autoFocus
      />
    </>
  );
}
