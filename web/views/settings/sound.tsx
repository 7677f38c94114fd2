import { accountText } from '../../text/account-text.ts';
import { TestCall } from '../call/test-call.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { SettingsSection } from './section.tsx';

/** A real call ends the test, which would play into it. */
export function SoundSettings({ account: { phone } }: ScreenProps) {
  if (!phone.calls.isIdle) return null;
  return (
    <SettingsSection title={accountText.test.title} lead={accountText.test.lead}>
      <TestCall phone={phone} />
    </SettingsSection>
  );
}
