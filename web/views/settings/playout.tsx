import { supportsPlayout } from '../../phone/frames/protection.ts';
import { accountText } from '../../text/account-text.ts';
import { Choice } from '../common/fields.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { SettingsSection } from './section.tsx';

export function PlayoutSettings({ account, state: { preferences } }: ScreenProps) {
  return (
    <SettingsSection
      title={accountText.settings.playout}
      lead={supportsPlayout() ? accountText.settings.playoutLead : accountText.settings.playoutUnsupported}
    >
      {(['boat', 'classic', 'browser'] as const).map((playout) => (
        <Choice
          key={playout}
          type="radio"
          name="playout"
          label={
            <>
              {accountText.playout[playout].title} <code>{playout}</code>
            </>
          }
          detail={accountText.playout[playout].detail}
          checked={playout === (supportsPlayout() ? preferences.playout : 'browser')}
          disabled={!supportsPlayout()}
          onChange={() => void account.prefer({ playout })}
        />
      ))}
    </SettingsSection>
  );
}
