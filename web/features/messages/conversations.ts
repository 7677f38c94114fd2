/** Sorts a link's opened messages and notes into conversations. The home never learns which belong together. */
import type { Entry } from '../../../shared/messages/api.ts';
import type { Head } from '../../../shared/messages/head.ts';
import type { Note } from '../../../shared/messages/note.ts';

export type Received = Entry & Head;
export type Replied = Entry & { by: string; reply: string };

export interface Place {
  alias: string;
  label: string;
  /** The name of its line, if it has one. */
  line?: string | undefined;
  /** Guests can fetch its replies. */
  isOpen: boolean;
}

export interface Conversation extends Place {
  /** The guest's signing key. */
  guest: string;
  /** In their order. */
  items: (Received | Replied)[];
  /** Of all that goes when it is deleted. */
  ids: string[];
  /** The number of the last message that any reader has read. */
  read: number;
  handler: string | null;
  muted: boolean;
}

export const isReceived = (item: Received | Replied): item is Received => 'sender' in item;

export const lastReceived = ({ items }: Conversation): Received | undefined => items.findLast(isReceived);

export const isUnread = (conversation: Conversation): boolean =>
  !conversation.muted && (lastReceived(conversation)?.number ?? 0) > conversation.read;

/** `opened` is in the order of the entries' numbers, so a later note overrides an earlier one. */
export function conversationsOf(place: Place, opened: [Entry, Head | Note][]): Conversation[] {
  const byGuest = new Map<string, Conversation>();
  for (const [entry, contents] of opened) {
    const guest = 'sender' in contents ? contents.sender.signing : contents.conversation;
    const conversation = byGuest.get(guest) ?? {
      ...place,
      guest,
      items: [],
      ids: [],
      read: 0,
      handler: null,
      muted: false,
    };
    byGuest.set(guest, conversation);
    conversation.ids.push(entry.id);
    if ('sender' in contents) {
      conversation.items.push({ ...entry, ...contents });
      continue;
    }
    const { by, reply, read = 0, handler = conversation.handler, muted = conversation.muted } = contents;
    // Nobody can have read what came after their note.
    Object.assign(conversation, {
      read: Math.max(conversation.read, Math.min(read, entry.number)),
      handler,
      muted,
    });
    if (reply !== undefined) conversation.items.push({ ...entry, by, reply });
  }
  return [...byGuest.values()].filter(({ items }) => items.length > 0);
}

export const timeOf = ({ items }: Conversation): number => items.at(-1)?.time ?? 0;
