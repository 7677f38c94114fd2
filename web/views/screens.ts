import { Clock, Link2, type LucideIcon, Settings2, Users } from 'lucide-react';
import type { ComponentType } from 'react';
import { text } from '../text/en.ts';
import { links } from '../text/en-links.ts';
import type { ScreenProps } from './common/screen-props.ts';
import { Contacts } from './contacts/contacts.tsx';
import { History, MissedBadge } from './contacts/history.tsx';
import { LinksScreen } from './links/links-screen.tsx';
import { Settings } from './settings/settings.tsx';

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
