/** What one tab remembers across reloads, apart from all other tabs. */

import { readInvitation } from '../../../shared/api/invitation.ts';
import { isContactLink } from '../../../shared/call-keys/contact-link.ts';
import { isJoinCode } from '../../../shared/links/join-code.ts';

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
export const pendingJoinCode = slot('sotto:join');

/** Moves an invitation's token out of the address bar. Says whether there was one. */
export function collectInvitation(): boolean {
  const token = readInvitation(location.hash);
  if (!token) return false;
  pendingInvitation.set(token);
  history.replaceState(null, '', location.pathname);
  return true;
}

/** Moves a link of one kind out of the address bar. Gives the one that waits for an answer, if any does. */
const collector = (pending: ReturnType<typeof slot>, isOfKind: (hash: string) => boolean) => () => {
  if (isOfKind(location.hash)) {
    pending.set(location.hash);
    history.replaceState(null, '', location.pathname);
  }
  return pending.get();
};

export const collectContactLink = collector(pendingContact, isContactLink);
export const collectJoinCode = collector(pendingJoinCode, isJoinCode);
