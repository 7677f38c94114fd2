/** What one tab remembers across reloads, apart from all other tabs. */

import { readInvitation } from '../../../shared/api/invitation.ts';
import { isContactLink } from '../../../shared/call-keys/contact-link.ts';
import { isJoinCode } from '../../../shared/links/join-code.ts';

const CHOSEN = 'sotto:account';

/** The random ID of a stored account. Web storage keeps what is deleted from it, so it must hold no name. */
export const chosenAccount = {
  get: () => sessionStorage.getItem(CHOSEN) ?? undefined,
  set: (id: string) => sessionStorage.setItem(CHOSEN, id),
  clear: () => sessionStorage.removeItem(CHOSEN),
};

/** Links wait in the tab's history entry. The browser's history has them already, so no other file gets them. */
const links: Record<string, string | undefined> = { ...history.state };

function slot(name: string) {
  function set(value: string | undefined): void {
    links[name] = value;
    history.replaceState(links, '');
  }
  return { get: () => links[name], set, clear: () => set(undefined) };
}

export const pendingInvitation = slot('invitation');
export const pendingContact = slot('contact');
export const pendingJoinCode = slot('join');

/** Moves an invitation out of the address bar. Says whether there was one. */
export function collectInvitation(): boolean {
  if (!readInvitation(location.hash)) return false;
  pendingInvitation.set(location.hash);
  history.replaceState(links, '', location.pathname);
  return true;
}

/** Moves a link of one kind out of the address bar. Gives the one that waits for an answer, if any does. */
const collector = (pending: ReturnType<typeof slot>, isOfKind: (hash: string) => boolean) => () => {
  if (isOfKind(location.hash)) {
    pending.set(location.hash);
    history.replaceState(links, '', location.pathname);
  }
  return pending.get();
};

export const collectContactLink = collector(pendingContact, isContactLink);
export const collectJoinCode = collector(pendingJoinCode, isJoinCode);
