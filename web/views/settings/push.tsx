import { useEffect, useState } from 'react';
import { type Failure, failureOf } from '../../base/failure.ts';
import { supportsPush } from '../../features/push/push.ts';
import { uptime } from '../../text/en-uptime.ts';
import { Choice } from '../common/form.tsx';
import { FailureNotice } from '../common/notice.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { SettingsSection } from './section.tsx';

const words = uptime.push;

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

  return (
    <SettingsSection title={words.title}>
      <Choice
        type="checkbox"
        label={words.choice.title}
        detail={supportsPush() ? words.choice.detail : words.unsupported}
        checked={on}
        disabled={!supportsPush()}
        aria-busy={busy}
        onChange={({ target }) => !busy && void choose(target.checked)}
      />
      {failure && <FailureNotice failure={failure} />}
    </SettingsSection>
  );
}
