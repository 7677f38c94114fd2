import type { ComponentType } from 'react';
import { accountText } from '../../text/account-text.ts';
import type { ScreenProps } from '../common/screen-props.ts';
import { AccountSettings } from './account.tsx';
import { CallScreeningSettings, HistorySettings } from './call-screening.tsx';
import { EntrySettings } from './entry.tsx';
import { LockSettings } from './lock.tsx';
import { LowDataSettings } from './low-data.tsx';
import { PlayoutSettings } from './playout.tsx';
import { ModeSettings, PrivacySettings } from './privacy.tsx';
import { PushSettings } from './push.tsx';
import { RoamingSettings } from './roaming.tsx';
import { SoundSettings } from './sound.tsx';

/** In the order shown. Each draws a `SettingsSection`. */
const SECTIONS: Record<string, ComponentType<ScreenProps>> = {
  CallScreeningSettings,
  HistorySettings,
  PrivacySettings,
  EntrySettings,
  SoundSettings,
  LowDataSettings,
  PushSettings,
  LockSettings,
  AccountSettings,
  ModeSettings,
  PlayoutSettings,
  RoamingSettings,
};

export function Settings(props: ScreenProps) {
  return (
    <>
      <div className="title">
        <h1>{accountText.settings.title}</h1>
        <button type="button" className="button" onClick={props.toPhone}>
          {accountText.settings.back}
        </button>
      </div>
      {Object.entries(SECTIONS).map(([name, Section]) => (
        <Section key={name} {...props} />
      ))}
    </>
  );
}
