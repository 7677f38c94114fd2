import { MODES } from '../../../shared/sealed-id/modes.ts';
import { usableMode } from '../../phone/home/usable-modes.ts';
import { text } from '../../text/en.ts';
import { interop } from '../../text/en-interop.ts';
import { Choice } from '../common/form.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { SettingsSection } from './section.tsx';

const words = text.settings;

export function PrivacySettings({ account, state: { preferences } }: ScreenProps) {
  return (
    <SettingsSection title={words.privacy}>
      {(['onlyToVerified', 'allowDirect'] as const).map((name) => (
        <Choice
          key={name}
          type="checkbox"
          label={words[name].title}
          detail={words[name].detail}
          checked={preferences[name]}
          onChange={({ target }) => void account.prefer({ [name]: target.checked })}
        />
      ))}
    </SettingsSection>
  );
}

export function ModeSettings({ account, state: { preferences, service } }: ScreenProps) {
  const allowed = service?.modes ?? MODES;
  const current = usableMode(preferences.mode, allowed);
  return (
    <SettingsSection title={words.mode} lead={words.modeLead}>
      {MODES.map((mode) => (
        <Choice
          key={mode}
          type="radio"
          name="mode"
          value={mode}
          label={
            <>
              {text.modes[mode].title} <code>{mode}</code>
            </>
          }
          detail={
            allowed.includes(mode)
              ? text.modes[mode].detail
              : mode === 'plain' && preferences.visited
                ? interop.roaming.noPlain
                : words.disallowed
          }
          checked={mode === current}
          disabled={!allowed.includes(mode)}
          onChange={() => void account.prefer({ mode })}
        />
      ))}
      {service?.opener === 'webcrypto' && <small>{words.slowOpener}</small>}
    </SettingsSection>
  );
}
