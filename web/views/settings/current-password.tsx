import { accountText } from '../../text/account-text.ts';
import { Field } from '../common/fields.tsx';
import { SavedAs } from '../common/saved-as.tsx';

export function CurrentPassword() {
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
