import { tagOf } from '../../base/device-tag.ts';
import { WAKE_PARAMETER } from '../../base/worker-names.ts';
import type { Phone } from '../../phone/phone.ts';
import { findEnrolled } from '../vault/store.ts';
import { installApp } from './install.ts';
import type { Push } from './push.ts';

/** Safari refuses to close a notification in its first 30 s. */
const SAFARI_KEEPS_MS = 31_000;

/** What an open account does for the installed app. It waits for the line, so that it delays no first ring. */
export function maintainApp(phone: Phone, push: Push): void {
  // Both are tried again: the one after the next call, the other when the account is next opened.
  const close = () => void push.dismiss().catch(() => {});
  const dismiss = () => {
    close();
    setTimeout(() => phone.calls.isIdle && close(), SAFARI_KEEPS_MS);
  };
  const unsubscribe = phone.subscribe(() => {
    if (phone.state.homeConnection.status !== 'ready') return;
    unsubscribe();
    installApp();
    dismiss();
    push.renew().catch(() => {});
  });
  phone.calls.onEnded(dismiss);
}

/** Which of the `stored` accounts a notification opened this tab for. Its tag leaves the address bar. */
export async function wokenAccount(stored: string[]): Promise<string | undefined> {
  const tag = new URLSearchParams(location.hash.slice(1)).get(WAKE_PARAMETER);
  if (!tag) return undefined;
  history.replaceState(history.state, '', location.pathname);
  return findEnrolled(stored, ({ credentials }) => tagOf(credentials) === tag);
}
