import { Clock, Link2, type LucideIcon, Settings2, Users } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Account } from '../account/account.ts';
import { LinksScreen } from '../links/links-screen.tsx';
import type { PhoneState } from '../phone/phone.ts';
import { text } from '../text/en.ts';
import { links } from '../text/en-links.ts';
import { Contacts } from './contacts/contacts.tsx';
import { History, MissedBadge } from './contacts/history.tsx';
import { Settings } from './settings.tsx';

/** What a screen, or a section of the settings, is given. */
export interface ScreenProps {
  account: Account;
  state: PhoneState;
  /** A call has taken the screen. */
  covered: boolean;
  toPhone(): void;
}

export interface Screen {
  label: string;
  icon: LucideIcon;
  View: ComponentType<ScreenProps>;
  /** Drawn on the tab. */
  Badge?: ComponentType<ScreenProps>;
}

/** The tabs after "Phone", in order. A narrow screen has room for four. */
export const SCREENS: Screen[] = [
  { label: text.history.title, icon: Clock, View: History, Badge: MissedBadge },
  { label: text.contacts.title, icon: Users, View: Contacts },
  { label: links.title, icon: Link2, View: LinksScreen },
  { label: text.settings.title, icon: Settings2, View: Settings },
];
