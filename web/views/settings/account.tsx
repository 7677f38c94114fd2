import { LogOut } from 'lucide-react';
import { useState } from 'react';
import { text } from '../../text/en.ts';
import type { ScreenProps } from '../screens.ts';
import { SettingsSection } from './section.tsx';

const words = text.settings;

export function AccountSettings({ account }: ScreenProps) {
  const [leaving, setLeaving] = useState(false);

  function signOut() {
    setLeaving(true);
    void account.signOut();
  }

  return (
    <SettingsSection title={words.account}>
      <div className="row">
        <p>
          <strong>{account.address}</strong> <small>{words.signOutLead}</small>
        </p>
        <button type="button" className="button" disabled={leaving} onClick={signOut}>
          <LogOut size={18} />
          {words.signOut}
        </button>
      </div>
    </SettingsSection>
  );
}
