import type { ComponentType } from 'react';
import { text } from '../text/en.ts';
import type { ScreenProps } from './screens.ts';
import { AccountSettings } from './settings/account.tsx';
import { HistorySettings, PeaceSettings } from './settings/peace.tsx';
import { PlayoutSettings } from './settings/playout.tsx';
import { ModeSettings, PrivacySettings } from './settings/privacy.tsx';
import { PushSettings } from './settings/push.tsx';
import { RoamingSettings } from './settings/roaming.tsx';
import { SoundSettings } from './settings/sound.tsx';

/** In the order shown. Each draws a `SettingsSection`. */
const SECTIONS: Record<string, ComponentType<ScreenProps>> = {
  PeaceSettings,
  HistorySettings,
  PrivacySettings,
  SoundSettings,
  PushSettings,
  AccountSettings,
  ModeSettings,
  PlayoutSettings,
  RoamingSettings,
};

export function Settings(props: ScreenProps) {
  return (
    <>
      <div className="title">
        <h1>{text.settings.title}</h1>
        <button type="button" className="button" onClick={props.toPhone}>
          {text.settings.back}
        </button>
      </div>
      {Object.entries(SECTIONS).map(([name, Section]) => (
        <Section key={name} {...props} />
      ))}
    </>
  );
}
