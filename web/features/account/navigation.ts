import { Failure } from '../../base/failure.ts';
import { type Edit, isByHand } from '../contacts/edits.ts';
import { uninstallApp } from '../push/install.ts';
import { wokenAccount } from '../push/installed-app.ts';
import { storedAddresses } from '../vault/store.ts';
import { Account, type Departure } from './account.ts';
import {
  chosenAccount,
  collectInvitation,
  pendingContact,
  pendingInvitation,
  pendingJoinCode,
} from './tab.ts';

export type Screen =
  | { name: 'obstacle'; failure: Failure }
  | { name: 'invitation'; token: string }
  | { name: 'sign-in'; stored: string[]; departure?: Departure; unsaved: number }
  | { name: 'phone'; account: Account };

/** Decides what this tab shows, from what the tab and the browser remember. It owns the open account. */
export class Navigation {
  readonly #onScreen: (screen: Screen) => void;
  #account: Account | undefined;
  #queue = Promise.resolve();
  /** Edits that the home did not get before it shut this browser out. They are sent if the person signs in again. */
  #unsent: { address: string; edits: Edit[] } | undefined;

  constructor(onScreen: (screen: Screen) => void) {
    this.#onScreen = onScreen;
    addEventListener('hashchange', () => collectInvitation() && this.#refresh());
    addEventListener('online', () => this.#account?.phone.reconnect());
    // Chromium's word that a frozen tab runs again.
    document.addEventListener('resume', () => this.#account?.phone.reconnect());
    addEventListener('beforeunload', (event) => {
      if ((this.#account?.data.waiting ?? this.#unsent?.edits)?.some(isByHand)) event.preventDefault();
    });
    addEventListener('pagehide', () => this.#account?.phone.leaveCall());
    this.#refresh();
  }

  readonly enter = (address: string): void => {
    chosenAccount.set(address);
    this.dropInvitation();
  };

  readonly dropInvitation = (): void => {
    pendingInvitation.clear();
    this.#refresh();
  };

  /** One at a time, or two could each open an account. */
  #refresh(departure?: Departure): void {
    this.#queue = this.#queue
      .then(() => this.#choose(departure))
      .catch(
        (cause): Screen => ({ name: 'obstacle', failure: new Failure('storage_unavailable', { cause }) }),
      )
      .then(this.#onScreen);
  }

  async #choose(departure?: Departure): Promise<Screen> {
    this.#account?.close();
    this.#account = undefined;
    collectInvitation();
    // Before an invitation is used up, this shows that the browser can store the account.
    const stored = await storedAddresses();
    const token = pendingInvitation.get();
    if (token) {
      // An invitation starts an account afresh.
      this.#unsent = undefined;
      return { name: 'invitation', token };
    }
    const woken = await wokenAccount(stored);
    if (woken) chosenAccount.set(woken);
    const address = chosenAccount.get();
    if (address && !departure) this.#account = await this.#open(address);
    if (this.#account) return { name: 'phone', account: this.#account };
    chosenAccount.clear();
    // These name a contact or a line of the person who has left.
    if (departure) for (const pending of [pendingContact, pendingJoinCode]) pending.clear();
    const unsaved = this.#unsent?.edits.filter(isByHand).length ?? 0;
    // The account that this tab just lost may still be on its way out of the list.
    const others = stored.filter((other) => other !== address);
    if (departure && others.length === 0) void uninstallApp();
    return { name: 'sign-in', stored: others, departure, unsaved };
  }

  async #open(address: string): Promise<Account | undefined> {
    const account = await Account.open(address, (departure, edits = []) => {
      if (departure === 'revoked' && edits.length > 0) this.#unsent = { address, edits };
      this.#refresh(departure);
    });
    if (account && this.#unsent?.address === address) {
      const { edits } = this.#unsent;
      this.#unsent = undefined;
      await account.data.hold(...edits);
      // After a failure, `account.data` tries again, and the screen says so.
      void Promise.allSettled([account.data.sendWaiting()]);
    }
    return account;
  }
}
