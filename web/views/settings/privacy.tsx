import { MODES } from '../../../shared/sealed-id/modes.ts';
import { isAtEntry } from '../../base/homes.ts';
import { usableMode } from '../../phone/home/usable-modes.ts';
import { accountText } from '../../text/account-text.ts';
import { Choice } from '../common/fields.tsx';
import type { ScreenProps } from '../common/screen-props.ts';
import { SettingsSection } from './section.tsx';

export function PrivacySettings({ account, state: { preferences } }: ScreenProps) {
  return (
    <SettingsSection title={accountText.settings.privacy}>
      {(isAtEntry() ? (['onlyToVerified'] as const) : (['onlyToVerified', 'allowDirect'] as const)).map(
        (name) => (
          <Choice
            key={name}
            type="checkbox"
            label={accountText.settings[name].title}
            detail={accountText.settings[name].detail}
            checked={preferences[name]}
            onChange={({ target }) => void account.prefer({ [name]: target.checked })}
          />
        ),
      )}
    </SettingsSection>
  );
}

export function ModeSettings({ account, state: { preferences, service } }: ScreenProps) {
  const allowed = service?.modes ?? MODES;
  const current = usableMode(preferences.mode, allowed);
  return (
    <SettingsSection title={accountText.settings.mode} lead={accountText.settings.modeLead}>
      {MODES.map((mode) => (
        <Choice
          key={mode}
          type="radio"
          name="mode"
          value={mode}
          label={
            <>
              {accountText.modes[mode].title} <code>{mode}</code>
            </>
          }
          detail={
            allowed.includes(mode)
              ? accountText.modes[mode].detail
              : mode === 'plain' && preferences.visited
                ? accountText.interop.roaming.noPlain
                : accountText.settings.disallowed
          }
          checked={mode === current}
          disabled={!allowed.includes(mode)}
          onChange={() => void account.prefer({ mode })}
        />
      ))}
      {service?.opener === 'webcrypto' && <small>{accountText.settings.slowOpener}</small>}
    </SettingsSection>
  );
}
