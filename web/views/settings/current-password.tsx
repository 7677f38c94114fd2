import type { Account } from '../../features/account/account.ts';
import { accountText } from '../../text/account-text.ts';
import { Field } from '../common/fields.tsx';

export function CurrentPassword({ account }: { account: Account }) {
  return (
    <>
      {/* Password managers file the password under this name. */}
      <input hidden readOnly autoComplete="username" value={account.address} />
      <Field
        label={accountText.account.password.current}
        name="current"
        type="password"
        autoComplete="current-password"
        autoFocus
      />
    </>
  );
}
