import { text } from '../../text/en.ts';
import { Choice } from '../common/form.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { SettingsSection } from './section.tsx';

export function PlayoutSettings({ account, state: { preferences } }: ScreenProps) {
  return (
    <SettingsSection title={text.settings.playout} lead={text.settings.playoutLead}>
      {(['boat', 'classic', 'browser'] as const).map((playout) => (
        <Choice
          key={playout}
          type="radio"
          name="playout"
          label={
            <>
              {text.playout[playout].title} <code>{playout}</code>
            </>
          }
          detail={text.playout[playout].detail}
          checked={playout === preferences.playout}
          onChange={() => void account.prefer({ playout })}
        />
      ))}
    </SettingsSection>
  );
}
