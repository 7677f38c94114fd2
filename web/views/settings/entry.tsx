import { isAtEntry } from '../../base/homes.ts';
import { accountText } from '../../text/account-text.ts';
import { EntryCaveat } from '../common/entry-caveat.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { SettingsSection } from './section.tsx';

export function EntrySettings({ account }: ScreenProps) {
  if (!isAtEntry()) return null;
  return (
    <SettingsSection title={accountText.entry.settings.title}>
      <EntryCaveat domain={account.domain} />
      <small>{accountText.entry.settings.detail}</small>
    </SettingsSection>
  );
}
