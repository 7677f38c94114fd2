import type { DeviceCredentials } from '../../shared/api.ts';
import { Phone } from '../phone/phone.ts';
import type { Preferences } from '../phone/preferences.ts';
import { homeOf, removeDevice } from './api.ts';
import { AccountStore, type Enrolment, storedAddresses } from './store.ts';
import { Vault } from './vault.ts';

/** Why a tab no longer has its account. */
export type Departure = 'signed_out' | 'signed_out_here_only' | 'signed_out_elsewhere' | 'revoked';

/** Called without a departure when the account only needs to be opened again. */
type OnLeft = (departure?: Departure) => void;

/** An account that is open in this tab. It owns the store and the phone. */
export class Account {
  readonly address: string;
  readonly domain: string;
  readonly phone: Phone;
  readonly vault: Vault;
  readonly #store: AccountStore;
  readonly #device: DeviceCredentials;
  readonly #onLeft: OnLeft;

  /** Gives nothing if this browser does not hold the account. */
  static async open(address: string, onLeft: OnLeft): Promise<Account | undefined> {
    if (!(await storedAddresses()).includes(address)) return undefined;
    let account: Account | undefined;
    const store = await AccountStore.open(address, () => {
      account?.close();
      onLeft('signed_out_elsewhere');
    });
    const enrolment = await store.enrolment();
    if (enrolment) {
      account = new Account(address, store, enrolment, await store.preferences(), onLeft);
    } else {
      store.close();
      await AccountStore.erase(address);
    }
    return account;
  }

  private constructor(
    address: string,
    store: AccountStore,
    { credentials: device, vaultKey }: Enrolment,
    preferences: Preferences,
    onLeft: OnLeft,
  ) {
    this.address = address;
    this.domain = device.realm;
    this.#store = store;
    this.#device = device;
    this.#onLeft = onLeft;
    this.vault = new Vault(device, vaultKey, store);
    this.phone = new Phone(homeOf(device), this.vault, preferences);
    const unsubscribe = this.phone.subscribe(() => {
      const { line } = this.phone.state;
      if (line.status !== 'down' || line.failure.code !== 'device_revoked') return;
      unsubscribe();
      void this.#revoked();
    });
  }

  async prefer(change: Partial<Preferences>): Promise<void> {
    this.phone.prefer(change);
    await this.#store.savePreferences(change);
  }

  /** Erasing does not wait for the server, which may never answer. */
  async signOut(): Promise<void> {
    await this.phone.unregister();
    const [removal] = await Promise.all([Promise.allSettled([removeDevice(this.#device)]), this.#erase()]);
    this.#onLeft(removal[0].status === 'fulfilled' ? 'signed_out' : 'signed_out_here_only');
  }

  close(): void {
    this.phone.close();
    this.#store.close();
  }

  async #revoked(): Promise<void> {
    // Another tab may have signed in again since; its credentials are good and must stay.
    const replaced = (await this.#store.enrolment())?.credentials.password !== this.#device.password;
    if (!replaced) await this.#erase();
    this.#onLeft(replaced ? undefined : 'revoked');
  }

  #erase(): Promise<void> {
    this.close();
    return AccountStore.erase(this.address);
  }
}
