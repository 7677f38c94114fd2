import type { PinnedHome } from '../../../shared/api/entry.ts';
import { type DeviceCredentials, ROUTES } from '../../../shared/api/home.ts';
import { homeOfInvitation, readInvitation } from '../../../shared/api/invitation.ts';
import { Failure } from '../../base/failure.ts';
import { request } from '../../base/request.ts';
import { type Edit, isByHand } from '../contacts/edits.ts';
import { uninstallApp } from '../push/install.ts';
import { wokenAccount } from '../push/installed-app.ts';
import { isBorrowed } from '../vault/borrowed.ts';
import { eraseEarlierStores, moveEarlierStores } from '../vault/earlier-store.ts';
import { dropBorrowed } from '../vault/store.ts';
import { eraseAllStored, forgetUnusedKey, storedAccounts } from '../vault/stored-accounts.ts';
import { Account, type Departure } from './account.ts';
import { revokedVaults } from './last-seen.ts';
import { ScreenLock } from './screen-lock.ts';
import {
  chosenAccount,
  collectInvitation,
  pendingContact,
  pendingInvitation,
  pendingJoinCode,
} from './tab.ts';

/** After `erased`, this tab does not know whether the home still counts the device. */
export type Leaving = Departure | 'erased';

export type Screen =
  | { name: 'locked' }
  | { name: 'obstacle'; failure: Failure }
  | { name: 'invitation'; token: string; home: PinnedHome | undefined }
  | { name: 'sign-in'; stored: string[]; departure?: Leaving; unsaved: number }
  | { name: 'phone'; account: Account; borrowed: boolean };

/** Nobody waits for the answer, and the tab may be closing. */
const removeQuietly = (device: DeviceCredentials) =>
  void request('POST', ROUTES.signOut, { device, keepalive: true }).catch(() => {});

/** Decides what this tab shows, from what the tab and the browser remember. It owns the open account. */
export class Navigation {
  readonly screenLock = new ScreenLock();
  readonly #onScreen: (screen: Screen) => void;
  #account: Account | undefined;
  /** Of the account that this tab has open, or is to open. */
  #address: string | undefined;
  /** The tab can open no account until it is unlocked. */
  #awaitsKey = false;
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
    addEventListener('pagehide', () => {
      this.#account?.phone.leaveCall();
      this.#leaveBorrowed();
    });
    this.screenLock.onErased = () => this.#forgetAll();
    this.screenLock.subscribe(() => {
      if (!this.#awaitsKey || this.screenLock.state.locked) return;
      this.#awaitsKey = false;
      this.#refresh();
    });
    this.#refresh();
  }

  readonly enter = (address: string): void => {
    this.#address = address;
    this.dropInvitation();
  };

  readonly dropInvitation = (): void => {
    pendingInvitation.clear();
    this.#refresh();
  };

  /** The way out of a lock that cannot be opened. Only the account that is open here can tell its home. */
  readonly eraseAll = async (): Promise<void> => {
    if (this.#account) removeQuietly(this.#account.device);
    this.#account?.close();
    await eraseAllStored();
    await eraseEarlierStores();
    this.screenLock.tellOtherTabs();
    this.#forgetAll();
  };

  #forgetAll(): void {
    this.#unsent = undefined;
    revokedVaults.clear();
    this.#refresh('erased');
  }

  /** The browser may bring the page back, which must then be signed out too. */
  #leaveBorrowed(): void {
    const devices = dropBorrowed();
    for (const device of devices) removeQuietly(device);
    if (devices.length > 0) this.#refresh('erased');
  }

  /** One at a time, or two could each open an account. */
  #refresh(departure?: Leaving): void {
    this.#queue = this.#queue
      .then(() => this.#choose(departure))
      .catch(
        (cause): Screen => ({ name: 'obstacle', failure: new Failure('storage_unavailable', { cause }) }),
      )
      .then(async (screen) => {
        this.#onScreen(screen);
        this.#awaitsKey = screen.name === 'locked';
        await this.screenLock.cover(this.#account?.phone);
      });
  }

  async #choose(departure?: Leaving): Promise<Screen> {
    this.#account?.close();
    this.#account = undefined;
    this.#awaitsKey = false;
    collectInvitation();
    const left = departure && this.#address;
    if (departure) {
      this.#remember(undefined);
      // These name a contact or a line of the person who has left.
      for (const pending of [pendingContact, pendingJoinCode]) pending.clear();
    }
    if (!(await this.screenLock.read())) return { name: 'locked' };
    const [move] = await Promise.allSettled([moveEarlierStores()]);
    const stored = await storedAccounts();
    // An account that could not be moved stays as it is, and must not keep the others shut.
    if (move.status === 'rejected' && stored.length === 0) throw move.reason;
    const invitation = pendingInvitation.get() ?? '';
    const token = readInvitation(invitation);
    if (token) {
      // An invitation starts an account afresh.
      this.#unsent = undefined;
      return { name: 'invitation', token, home: homeOfInvitation(invitation) };
    }
    const addresses = stored.map(({ address }) => address);
    // A tab of release 0.1.0 remembers the address itself.
    const remembered = stored.find(({ id, address }) => [id, address].includes(chosenAccount.get() ?? ''));
    const address = isBorrowed()
      ? this.#address
      : ((await wokenAccount(addresses)) ?? this.#address ?? remembered?.address);
    if (address && !departure) this.#account = await this.#open(address);
    if (this.#account) {
      this.#remember(address, isBorrowed() ? undefined : stored.find((one) => one.address === address)?.id);
      return { name: 'phone', account: this.#account, borrowed: isBorrowed() };
    }
    this.#remember(undefined);
    // The account that this tab just lost may still be on its way out of the list.
    const others = addresses.filter((other) => isBorrowed() || other !== left);
    if (departure && others.length === 0) {
      void uninstallApp();
      await forgetUnusedKey();
      this.screenLock.tellOtherTabs();
    }
    const unsaved = this.#unsent?.edits.filter(isByHand).length ?? 0;
    return { name: 'sign-in', stored: others, departure, unsaved };
  }

  /** Only an account with an `id` is opened again after a reload. */
  #remember(address: string | undefined, id?: string): void {
    this.#address = address;
    if (id) chosenAccount.set(id);
    else chosenAccount.clear();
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
