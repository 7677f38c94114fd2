import { useEffect, useState } from 'react';
import { isAtEntry } from '../../base/homes.ts';
import { getSite } from '../../base/request.ts';
import { accountText } from '../../text/account-text.ts';
import { Field } from '../common/fields.tsx';

/** At an entry, the name must say which home it is of. */
export function UserField({ autoFocus }: { autoFocus: boolean }) {
  const [atEntry, setAtEntry] = useState(isAtEntry);
  // If the site does not answer, signing in says so.
  useEffect(() => void Promise.allSettled([getSite()]).then(() => setAtEntry(isAtEntry)), []);
  const hint = atEntry ? accountText.entry.signIn : undefined;
  return <Field label={accountText.signIn.user} hint={hint} name="user" required autoFocus={autoFocus} />;
}
