import { Clock, Link2, type LucideIcon, Mail, Settings2, Users } from 'lucide-react';
import type { ComponentType } from 'react';
import type { ScreenProps } from './common/screen-props.ts';
import { Contacts } from './contacts/contacts.tsx';
import { History, MissedBadge } from './contacts/history.tsx';
import { LinksBadge } from './links/joining.tsx';
import { LinksScreen } from './links/links-screen.tsx';
import { MessagesScreen, UnreadBadge } from './messages/messages-screen.tsx';
import { Settings } from './settings/settings.tsx';

export interface Screen {
  /** The section of the catalogue whose `title` is on the tab. */
  name: 'messages' | 'history' | 'contacts' | 'links' | 'settings';
  icon: LucideIcon;
  View: ComponentType<ScreenProps>;
  /** Drawn on the tab. */
  Badge?: ComponentType<ScreenProps>;
}

/** The tabs after "Phone", in order. A narrow screen has room for five. */
export const SCREENS: Screen[] = [
  { name: 'messages', icon: Mail, View: MessagesScreen, Badge: UnreadBadge },
  { name: 'history', icon: Clock, View: History, Badge: MissedBadge },
  { name: 'contacts', icon: Users, View: Contacts },
  { name: 'links', icon: Link2, View: LinksScreen, Badge: LinksBadge },
  { name: 'settings', icon: Settings2, View: Settings },
];
