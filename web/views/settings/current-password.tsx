import type { Account } from '../../features/account/account.ts';
import { accountText } from '../../text/account-text.ts';
import { Field } from '../common/fields.tsx';
import { SavedAs } from '../common/saved-as.tsx';

export function CurrentPassword(_: { account: Account }) {
  return (
    <>
      <SavedAs />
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
