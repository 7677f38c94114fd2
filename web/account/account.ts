import type { NextVault } from '../../shared/account-api.ts';
import type { DeviceCredentials } from '../../shared/api.ts';
import type { VaultContents } from '../../shared/call-keys/vault.ts';
import { Push } from '../app/push.ts';
import { keepApp } from '../app/upkeep.ts';
import { Book } from '../contacts/book.ts';
import type { Edit } from '../contacts/edits.ts';
import { keepBook } from '../contacts/keeper.ts';
import { privacyIn, privacyOf } from '../contacts/privacy.ts';
import { roaming } from '../contacts/sections.ts';
import type { Failure } from '../failure.ts';
import { linkApiOf } from '../links/api.ts';
import { LinkBook } from '../links/book.ts';
import type { LineState } from '../phone/line.ts';
import { Phone } from '../phone/phone.ts';
import { DEFAULT_PREFERENCES, type Preferences } from '../phone/preferences.ts';
import { pause } from '../phone/waiting.ts';
import { homeOf, removeDevice } from './api.ts';
import { introduceDevice } from './devices.ts';
import { HeldEdits } from './held-edits.ts';
import { AccountStore, type Enrolment, storedAddresses } from './store.ts';
import { Vault } from './vault.ts';

/** Why a tab no longer has its account. */
export type Departure =
  'signed_out' | 'signed_out_here_only' | 'signed_out_elsewhere' | 'revoked' | 'deleted';

/** Called without a departure when the account only needs to be opened again. `waiting` can no longer be sent. */
type OnLeft = (departure?: Departure, waiting?: Edit[]) => void;

/** How long signing out waits for the last edits to reach the home. */
const SETTLE_MS = 2000;
/** For other tabs to hear why the account goes. If its store went first, they would take that for a sign-out. */
const TELL_TABS_MS = 300;

/** An account that is open in this tab. It owns the store, the vault and the phone. */
export class Account {
  readonly address: string;
  readonly domain: string;
  readonly device: DeviceCredentials;
  readonly phone: Phone;
  readonly vault: Vault;
  readonly book: Book;
  readonly push: Push;
  readonly links: LinkBook;
  readonly #store: AccountStore;
  readonly #edits: HeldEdits;
  readonly #onLeft: OnLeft;
  /** Tells the account's other tabs that the browser has new credentials, or why it has none. */
  readonly #renewals: BroadcastChannel;
  /** Carries changes of this browser's own preferences between them. */
  readonly #preferences: BroadcastChannel;
  #line: LineState | undefined;
  #introduced = false;
  #closed = false;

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
      const preferences = await store.preferences();
      await moveToVault(store, enrolment);
      account = new Account(address, store, enrolment, { ...DEFAULT_PREFERENCES, ...preferences }, onLeft);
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
    this.device = device;
    this.#store = store;
    this.#onLeft = onLeft;
    this.#renewals = new BroadcastChannel(`sotto renewal ${address}`);
    this.#renewals.onmessage = ({ data }) => {
      this.close();
      onLeft(data ?? undefined, this.book.waiting);
    };
    this.vault = new Vault(device, vaultKey, store);
    this.#edits = new HeldEdits(store, vaultKey);
    this.book = new Book(this.vault, this.#edits, device.realm);
    this.book.onFailure = (failure) => this.#failed(failure);
    this.links = new LinkBook({ user: device.username, domain: device.realm }, linkApiOf(device), this.book);
    const onChanged = (tag: string | undefined) => this.book.announce(tag);
    this.phone = new Phone({ ...homeOf(device), onChanged }, this.book, preferences);
    this.book.subscribe(() => this.#followPrivacy());
    this.#preferences = new BroadcastChannel(`sotto preferences ${address}`);
    this.#preferences.onmessage = ({ data }) => this.phone.prefer(data);
    keepBook(this.phone, this.book);
    this.push = new Push(device);
    keepApp(this.phone, this.push);
    this.phone.subscribe(() => this.#follow(this.phone.state.line));
    // Contacts show from this browser's copy while the home is away. The line reports any failure.
    void Promise.allSettled([this.book.read(), this.#sendWaiting()]);
    store.onChange = () => void Promise.allSettled([this.book.read()]);
  }

  /** A privacy setting goes into the vault, and from there to every tab and device. The others stay in this browser. */
  async prefer(change: Partial<Preferences>): Promise<void> {
    const choices = privacyIn(change);
    if (Object.keys(choices).length > 0) await this.book.edit({ type: 'privacy', choices });
    const local = Object.fromEntries(Object.entries(change).filter(([name]) => !(name in choices)));
    if (Object.keys(local).length === 0) return;
    const left = this.phone.state.preferences.visited;
    this.phone.prefer(local);
    this.#preferences.postMessage(local);
    await this.#store.savePreferences(local);
    if ('visited' in local && left) await this.book.edit({ type: 'roam', domain: left.realm, on: false });
    await this.#noteRoaming();
  }

  /** Puts the vault under a new key. `send` hands it to the home, and gives this browser's new credentials. */
  async renew(
    vaultKey: CryptoKey,
    change: (contents: VaultContents) => void,
    send: (next: NextVault) => Promise<DeviceCredentials>,
  ): Promise<void> {
    await this.vault.update(change, {
      key: vaultKey,
      send: async (next) => this.#edits.moveTo({ credentials: await send(next), vaultKey }),
    });
    const renewed = await this.#store.enrolment();
    if (renewed) await Promise.allSettled([this.push.handOver(renewed.credentials)]);
    this.#renewals.postMessage(null);
    this.#onLeft();
  }

  /**
   * False if it would lose edits, and the person has not said to do so `anyway`. Erasing does not wait for the
   * server, which may never answer.
   */
  async signOut({ anyway = false } = {}): Promise<boolean> {
    const { visited } = this.phone.state.preferences;
    const last = visited
      ? this.book.hold({ type: 'roam', domain: visited.realm, on: false })
      : Promise.resolve();
    const sent = Promise.allSettled([last.finally(() => this.book.sendWaiting())]);
    if (!anyway) await Promise.race([sent, pause(SETTLE_MS)]);
    if (!anyway && this.book.unsaved.length > 0) return false;
    await this.phone.unregister();
    const [removal] = await Promise.all([Promise.allSettled([removeDevice(this.device)]), this.#erase()]);
    this.#onLeft(removal[0].status === 'fulfilled' ? 'signed_out' : 'signed_out_here_only');
    return true;
  }

  /** `remove` deletes the account at the home. Until it has answered, a refusal of this device is no news. */
  delete(remove: () => Promise<unknown>): Promise<void> {
    return this.#store.inTurn(async () => {
      await remove();
      await this.#leave('deleted');
    });
  }

  /** For a device that the home no longer has. */
  async #leave(departure: Departure): Promise<void> {
    if (this.#closed) return;
    this.#renewals.postMessage(departure);
    this.close();
    await pause(TELL_TABS_MS);
    await this.#erase();
    this.#onLeft(departure, this.book.waiting);
  }

  close(): void {
    this.#closed = true;
    this.book.close();
    this.phone.close();
    this.#renewals.close();
    this.#preferences.close();
    this.#store.close();
  }

  #follow(line: LineState): void {
    if (line === this.#line) return;
    this.#line = line;
    if (line.status === 'ready') void this.#registered();
    if (line.status === 'down') this.#failed(line.failure);
  }

  #followPrivacy(): void {
    const { contents } = this.book;
    if (!contents || this.#closed) return;
    const current: Record<string, unknown> = privacyIn(this.phone.state.preferences);
    const changes = Object.entries(privacyOf(contents)).filter(([name, choice]) => current[name] !== choice);
    if (changes.length > 0) this.phone.prefer(Object.fromEntries(changes));
  }

  /** So that no device forgets the key of the proxy that this one uses. */
  async #noteRoaming(): Promise<void> {
    const domain = this.phone.state.preferences.visited?.realm;
    if (domain && !roaming.of(await this.book.read()).includes(domain))
      await this.book.edit({ type: 'roam', domain, on: true });
  }

  /** The proxy is noted first, or the write could drop its pin. */
  async #sendWaiting(): Promise<void> {
    await this.#noteRoaming();
    await this.book.sendWaiting();
  }

  #failed({ code }: Failure): void {
    if (code === 'device_revoked' || code === 'vault_unreadable')
      void this.#refused(code === 'device_revoked');
  }

  /** What fails here is tried again at the next registration. */
  async #registered(): Promise<void> {
    void Promise.allSettled([this.#sendWaiting()]);
    if (this.#introduced) return;
    const [{ status }] = await Promise.allSettled([introduceDevice(this)]);
    this.#introduced = status === 'fulfilled';
  }

  async #refused(revoked: boolean): Promise<void> {
    // Another tab may have signed in again, or be changing the password; its credentials are good and must stay.
    const enrolment = await this.#store.inTurn(async () =>
      this.#closed ? undefined : this.#store.enrolment(),
    );
    if (this.#closed) return;
    if (enrolment?.credentials.password !== this.device.password) this.#onLeft();
    else if (revoked) await this.#leave('revoked');
  }

  async #erase(): Promise<void> {
    this.close();
    await Promise.all([AccountStore.erase(this.address), this.push.forget()]);
  }
}

/**
 * The released client kept the privacy settings in each browser. Its defaults count too, or another browser's choice
 * could make this one hide less. They go only once the edit that carries them is stored.
 */
async function moveToVault(store: AccountStore, { vaultKey }: Enrolment): Promise<void> {
  const stored = await store.preferences();
  if (stored.privacyInVault) return;
  const choices = privacyIn(stored);
  await new HeldEdits(store, vaultKey).add([{ type: 'adoptPrivacy', choices }]);
  await store.savePreferences({ privacyInVault: true });
  await store.forgetPreferences(Object.keys(choices));
}
