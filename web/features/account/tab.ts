/** What one tab remembers across reloads, apart from all other tabs. */

import { readInvitation } from '../../../shared/api/invitation.ts';
import { isContactLink } from '../../../shared/call-keys/contact-link.ts';

function slot(key: string) {
  return {
    get: () => sessionStorage.getItem(key) ?? undefined,
    set: (value: string) => sessionStorage.setItem(key, value),
    clear: () => sessionStorage.removeItem(key),
  };
}

export const chosenAccount = slot('sotto:account');
export const pendingInvitation = slot('sotto:invitation');
export const pendingContact = slot('sotto:contact');

/** Moves an invitation's token out of the address bar. Says whether there was one. */
export function collectInvitation(): boolean {
  const token = readInvitation(location.hash);
  if (!token) return false;
  pendingInvitation.set(token);
  history.replaceState(null, '', location.pathname);
  return true;
}

/** Moves a contact link out of the address bar. Gives the one that waits for an answer, if any does. */
export function collectContactLink(): string | undefined {
  if (isContactLink(location.hash)) {
    pendingContact.set(location.hash);
    history.replaceState(null, '', location.pathname);
  }
  return pendingContact.get();
}
