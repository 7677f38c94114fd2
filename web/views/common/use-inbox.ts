import { useSyncExternalStore } from 'react';
import type { Inbox, InboxState } from '../../features/messages/inbox.ts';

export const useInbox = (inbox: Inbox): InboxState =>
  useSyncExternalStore(inbox.subscribe, () => inbox.state);
