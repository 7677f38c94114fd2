import { useEffect, useState } from 'react';
import { type Failure, failureOf } from '../../base/failure.ts';
import { isAtEntry } from '../../base/homes.ts';
import { supportsPush } from '../../features/push/push.ts';
import { isBorrowed } from '../../features/vault/borrowed.ts';
import { accountText } from '../../text/account-text.ts';
import { FailureNotice } from '../common/failure-notice.tsx';
import { Choice } from '../common/fields.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { SettingsSection } from './section.tsx';

export function PushSettings({ account: { push } }: ScreenProps) {
  const [on, setOn] = useState(false);
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure>();
  useEffect(() => void push.isOn().then(setOn), [push]);

  async function choose(wanted: boolean) {
    setBusy(true);
    setOn(wanted);
    setFailure(undefined);
    await (wanted ? push.turnOn() : push.turnOff()).catch((error) => setFailure(failureOf(error)));
    setOn(await push.isOn());
    setBusy(false);
  }

  if (isBorrowed() || isAtEntry()) return null;
  return (
    <SettingsSection title={accountText.uptime.push.title}>
      <Choice
        type="checkbox"
        label={accountText.uptime.push.choice.title}
        detail={supportsPush() ? accountText.uptime.push.choice.detail : accountText.uptime.push.unsupported}
        checked={on}
        disabled={!supportsPush()}
        aria-busy={busy}
        onChange={({ target }) => !busy && void choose(target.checked)}
      />
      {failure && <FailureNotice failure={failure} />}
    </SettingsSection>
  );
}
