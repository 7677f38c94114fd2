import { useState } from 'react';
import { readAddress } from '../../../shared/base/address.ts';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { Failure } from '../../base/failure.ts';
import { interop } from '../../text/en-interop.ts';
import { Field, Form } from '../common/form.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { SettingsSection } from './section.tsx';

const words = interop.roaming;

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

  // A call would follow the line to its new way, and might show the proxy a name.
  if (!account.phone.calls.isIdle)
    return <SettingsSection title={words.title}>{words.callText}</SettingsSection>;

  return (
    <SettingsSection title={words.title} lead={words.lead}>
      {visited ? (
        <div className="stack roaming">
          <p>
            <strong>{words.through(visited.realm)}</strong> <small>{words.as(visited.username)}</small>
          </p>
          {homeConnection.status === 'down' && <small>{words.down}</small>}
          {/* biome-ignore lint/a11y/noAutofocus: only in place of the button that was just pressed */}
          <button type="button" className="button" autoFocus={changed} onClick={() => void roam(undefined)}>
            {words.stop}
          </button>
        </div>
      ) : (
        <Form submit={words.start} working={words.working} action={start}>
          <Field
            name="visitor"
            label={words.name}
            placeholder={words.placeholder}
            inputMode="email"
            autoComplete="off"
            autoFocus={changed}
          />
          <Field
            name="secret"
            type="password"
            label={words.secret}
            hint={words.hint}
            autoComplete="new-password"
            maxLength={CLIENT_LIMITS.roamingSecretLength}
          />
        </Form>
      )}
    </SettingsSection>
  );
}
