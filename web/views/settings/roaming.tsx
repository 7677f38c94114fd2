import { useState } from 'react';
import { readAddress } from '../../../shared/base/address.ts';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { Failure } from '../../base/failure.ts';
import { isAtEntry } from '../../base/homes.ts';
import { accountText } from '../../text/account-text.ts';
import { fill } from '../../text/text.ts';
import { Field } from '../common/fields.tsx';
import { Form } from '../common/form.tsx';
import { SavedAs } from '../common/saved-as.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { SettingsSection } from './section.tsx';

export function RoamingSettings({ account, state: { preferences, homeConnection } }: ScreenProps) {
  const { visited } = preferences;
  // What had the focus goes when roaming starts or stops, so what replaces it takes the focus.
  const [changed, setChanged] = useState(false);

  function roam(credentials: typeof visited) {
    setChanged(true);
    return account.prefer({ visited: credentials });
  }

  async function start(field: (name: string) => string) {
    const address = readAddress(field('visitor'), account.domain);
    const password = field('secret').trim();
    if (!address || address.domain === account.domain || !password) throw new Failure('visit_incomplete');
    await roam({ username: address.user, realm: address.domain, password });
  }

  if (isAtEntry()) return null;
  // A call would follow the line to its new way, and might show the proxy a name.
  if (!account.phone.calls.isIdle)
    return (
      <SettingsSection title={accountText.interop.roaming.title}>
        {accountText.interop.roaming.callText}
      </SettingsSection>
    );

  return (
    <SettingsSection title={accountText.interop.roaming.title} lead={accountText.interop.roaming.lead}>
      {visited ? (
        <div className="stack roaming">
          <p>
            <strong>{fill(accountText.interop.roaming.through, { domain: visited.realm })}</strong>{' '}
            <small>{fill(accountText.interop.roaming.as, { name: visited.username })}</small>
          </p>
          {homeConnection.status === 'down' && <small>{accountText.interop.roaming.down}</small>}
          {/* biome-ignore lint/a11y/noAutofocus: only in place of the button that was just pressed */}
          <button type="button" className="button" autoFocus={changed} onClick={() => void roam(undefined)}>
            {accountText.interop.roaming.stop}
          </button>
        </div>
      ) : (
        <Form
          submit={accountText.interop.roaming.start}
          working={accountText.interop.roaming.working}
          action={start}
        >
          <SavedAs name="Sotto roaming" />
          <Field
            name="visitor"
            label={accountText.interop.roaming.name}
            placeholder={accountText.interop.roaming.placeholder}
            inputMode="email"
            autoComplete="off"
            autoFocus={changed}
          />
          <Field
            name="secret"
            type="password"
            label={accountText.interop.roaming.secret}
            hint={accountText.interop.roaming.hint}
            autoComplete="new-password"
            maxLength={CLIENT_LIMITS.roamingSecretLength}
          />
        </Form>
      )}
    </SettingsSection>
  );
}
