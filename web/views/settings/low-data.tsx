import { accountText } from '../../text/account-text.ts';
import { text } from '../../text/text.ts';
import { Choice } from '../common/fields.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { SettingsSection } from './section.tsx';

const CHOICES = [
  ['auto', undefined],
  ['always', true],
  ['never', false],
] as const;

export function LowDataSettings({ account, state: { preferences } }: ScreenProps) {
  return (
    <SettingsSection title={text.lowData.title} lead={text.lowData.detail}>
      {CHOICES.map(([name, lowData]) => (
        <Choice
          key={name}
          type="radio"
          name="low-data"
          label={accountText.lowData[name].title}
          detail={accountText.lowData[name].detail}
          checked={lowData === preferences.lowData}
          onChange={() => void account.prefer({ lowData })}
        />
      ))}
    </SettingsSection>
  );
}
