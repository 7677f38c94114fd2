import { inCall } from '../../text/en-call.ts';
import { TestCall } from '../call/test-call.tsx';
import type { ScreenProps } from '../screens.ts';
import { SettingsSection } from './section.tsx';

/** A real call ends the test, which would play into it. */
export function SoundSettings({ account: { phone } }: ScreenProps) {
  if (!phone.calls.isIdle) return null;
  return (
    <SettingsSection title={inCall.test.title} lead={inCall.test.lead}>
      <TestCall phone={phone} />
    </SettingsSection>
  );
}
