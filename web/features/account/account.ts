import type { NextVault } from '../../../shared/api/account.ts';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import type { Failure } from '../../base/failure.ts';
import { pinHome } from '../../base/homes.ts';
import { pause } from '../../base/waiting.ts';
import type { Home } from '../../phone/home/home.ts';
import { DEFAULT_PREFERENCES, type Preferences } from '../../phone/home/preferences.ts';
import type { ConnectionState } from '../../phone/home-connection.ts';
import { Phone } from '../../phone/phone.ts';
import { AccountData } from '../contacts/account-data.ts';
import { carrying, type Edit } from '../contacts/edits.ts';
import { HeldEdits } from '../contacts/held-edits.ts';
import { privacyIn, privacyOf } from '../contacts/privacy.ts';
import { recordCalls } from '../contacts/record-calls.ts';
import { roaming } from '../contacts/sections.ts';
import { linkFinder } from '../links/answering.ts';
import { linkApiOf } from '../links/api.ts';
import { type LineSettings, lineSettingsOver } from '../links/line-settings.ts';
import { LinkManager } from '../links/link-manager.ts';
import { Shifts } from '../links/shifts.ts';
import { TemporaryLinks } from '../links/temporary-links.ts';
import { inboxApiOf } from '../messages/api.ts';
import { Inbox } from '../messages/inbox.ts';
import { maintainApp } from '../push/installed-app.ts';
import { Push } from '../push/push.ts';
import type { StoredPreferences } from '../vault/store.ts';
import { AccountStore, type Enrolment, storedAddresses } from '../vault/store.ts';
import { Vault } from '../vault/vault.ts';
import { homeOf, removeDevice } from './api.ts';
import { introduceDevice } from './device-names.ts';
import { SignIns, withHandedKey } from './device-news.ts';
import { revokedVaults } from './last-seen.ts';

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
  readonly data: AccountData;
  readonly push: Push;
  readonly links: LinkManager;
  readonly temporaryLinks: TemporaryLinks;
  readonly lineSettings: LineSettings;
  readonly shifts: Shifts;
  readonly inbox: Inbox;
  readonly signIns: SignIns;
  readonly #store: AccountStore;
  readonly #edits: HeldEdits;
  readonly #onLeft: OnLeft;
  /** Tells the account's other tabs that the browser has new credentials, or why it has none. */
  readonly #renewals: BroadcastChannel;
  /** Carries changes of this browser's own preferences between them. */
  readonly #preferences: BroadcastChannel;
  #homeConnection: ConnectionState | undefined;
  #renewal: Promise<void> | undefined;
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
      const [preferences, key] = await Promise.all([store.preferences(), store.homeKey()]);
      if (key) pinHome({ domain: enrolment.credentials.realm, key });
      await movePrivacyToVault(store, enrolment, preferences);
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
    this.#renewals = new BroadcastChannel(`${store.name} renewal`);
    this.#renewals.onmessage = ({ data }) => {
      this.close();
      this.#left(data ?? undefined);
    };
    this.vault = new Vault(device, vaultKey, store);
    this.#edits = new HeldEdits(store, vaultKey);
    this.data = new AccountData(this.vault, this.#edits, device.realm);
    this.data.onFailure = (failure) => this.#failed(failure);
    const linkApi = linkApiOf(device);
    this.links = new LinkManager({ user: device.username, domain: device.realm }, linkApi, this.data);
    this.temporaryLinks = new TemporaryLinks(linkApi);
    this.lineSettings = lineSettingsOver(linkApi);
    this.shifts = new Shifts(linkApi, this.links, this.data);
    this.signIns = new SignIns(device);
    this.inbox = new Inbox(inboxApiOf(device), this.links, this.data);
    this.links.onChanged = () => this.inbox.refresh();
    const onChanged: Home['onChanged'] = (vaultTag, inboxTag) => {
      this.data.announce(vaultTag);
      if (inboxTag) for (const part of [this.inbox, this.signIns]) part.announce(inboxTag);
    };
    this.phone = new Phone(
      { ...homeOf(device), onChanged },
      this.data,
      preferences,
      linkFinder(device, linkApi, this.temporaryLinks),
    );
    this.data.subscribe(() => this.#followPrivacy());
    this.#preferences = new BroadcastChannel(`${store.name} preferences`);
    this.#preferences.onmessage = ({ data }) => this.phone.prefer(data);
    recordCalls(this.phone, this.data);
    this.push = new Push(device);
    maintainApp(this.phone, this.push);
    this.phone.subscribe(() => this.#follow(this.phone.state.homeConnection));
    // Contacts show from this browser's copy while the home is away. The line reports any failure.
    void Promise.allSettled([this.data.read(), this.#sendWaiting()]);
    store.onChange = () => void Promise.allSettled([this.data.read()]);
  }

  /** A privacy setting goes into the vault, and from there to every tab and device. The others stay in this browser. */
  async prefer(change: Partial<Preferences>): Promise<void> {
    const choices = privacyIn(change);
    if (Object.keys(choices).length > 0) await this.data.edit({ type: 'privacy', choices });
    const local = Object.fromEntries(Object.entries(change).filter(([name]) => !(name in choices)));
    if (Object.keys(local).length === 0) return;
    const left = this.phone.state.preferences.visited;
    this.phone.prefer(local);
    this.#preferences.postMessage(local);
    await this.#store.savePreferences(local);
    if ('visited' in local && left) await this.data.edit({ type: 'roam', domain: left.realm, on: false });
    await this.#noteRoaming();
  }

  /** Puts the vault under the key of `next`, which `send` makes this browser's enrolment. `present` is the password's key. */
  async renew(
    next: Enrolment,
    present: CryptoKey,
    change: (contents: VaultContents) => Promise<void>,
    send: (vault: NextVault) => Promise<void>,
  ): Promise<void> {
    const renewal = async () => {
      await this.vault.update(change, {
        present,
        key: next.vaultKey,
        send: (vault) => send(vault).then(() => this.#edits.moveTo(next)),
      });
      await Promise.allSettled([this.push.handOver(next.credentials)]);
      this.#reopen();
    };
    this.#renewal = renewal();
    await this.#renewal;
  }

  /**
   * False if it would lose edits, and the person has not said to do so `anyway`. Erasing does not wait for the
   * server, which may never answer.
   */
  async signOut({ anyway = false } = {}): Promise<boolean> {
    const { visited } = this.phone.state.preferences;
    const last = visited
      ? this.data.hold({ type: 'roam', domain: visited.realm, on: false })
      : Promise.resolve();
    const sent = Promise.allSettled([last.finally(() => this.data.sendWaiting())]);
    if (!anyway) await Promise.race([sent, pause(SETTLE_MS)]);
    if (!anyway && this.data.unsaved.length > 0) return false;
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

  #left(departure?: Departure): void {
    if (departure === 'revoked') revokedVaults.set(this.address, this.vault.contents);
    this.#onLeft(departure, this.data.waiting);
  }

  /** In every tab. */
  #reopen(): void {
    this.#renewals.postMessage(null);
    this.#onLeft();
  }

  /** Opening the account anew would end a call, so that waits for the next try. A tab that does not ring leaves it to the one that does. */
  async #takeHandedKey(enrolment: Enrolment): Promise<void> {
    const next = await withHandedKey(enrolment).catch(() => undefined);
    await this.#store.inTurn(async () => {
      const isBusy = !this.phone.calls.isIdle || this.phone.state.homeConnection.status === 'elsewhere';
      if (!next || this.#closed || isBusy || (await this.#store.enrolment())?.renewals !== enrolment.renewals)
        return;
      await this.#edits.moveTo(next, carrying(this.vault.contents));
      this.#reopen();
    });
  }

  /** For a device that the home no longer has. */
  async #leave(departure: Departure): Promise<void> {
    if (this.#closed) return;
    this.#renewals.postMessage(departure);
    this.close();
    await pause(TELL_TABS_MS);
    await this.#erase();
    this.#left(departure);
  }

  close(): void {
    this.#closed = true;
    this.data.close();
    this.inbox.close();
    this.shifts.close();
    this.phone.close();
    this.#renewals.close();
    this.#preferences.close();
    this.#store.close();
  }

  #follow(homeConnection: ConnectionState): void {
    if (homeConnection === this.#homeConnection) return;
    this.#homeConnection = homeConnection;
    if (homeConnection.status === 'ready') void this.#registered();
    if (homeConnection.status === 'down') this.#failed(homeConnection.failure);
  }

  #followPrivacy(): void {
    const { contents } = this.data;
    if (!contents || this.#closed) return;
    const current: Record<string, unknown> = privacyIn(this.phone.state.preferences);
    const changes = Object.entries(privacyOf(contents)).filter(([name, choice]) => current[name] !== choice);
    if (changes.length > 0) this.phone.prefer(Object.fromEntries(changes));
  }

  /** So that no device forgets the key of the proxy that this one uses. */
  async #noteRoaming(): Promise<void> {
    const domain = this.phone.state.preferences.visited?.realm;
    if (domain && !roaming.of(await this.data.read()).includes(domain))
      await this.data.edit({ type: 'roam', domain, on: true });
  }

  /** The proxy is noted first, or the write could drop its pin. */
  async #sendWaiting(): Promise<void> {
    await this.#noteRoaming();
    await this.data.sendWaiting();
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
    // The home refuses the old credentials as soon as this tab changes the password. That must not close it half-way.
    await Promise.allSettled([this.#renewal]);
    // Another tab may have signed in again, or be changing the password; its credentials are good and must stay.
    const enrolment = await this.#store.inTurn(async () =>
      this.#closed ? undefined : this.#store.enrolment(),
    );
    if (this.#closed) return;
    if (enrolment?.credentials.password !== this.device.password) this.#onLeft();
    else if (revoked) await this.#leave('revoked');
    else await this.#takeHandedKey(enrolment);
  }

  async #erase(): Promise<void> {
    this.close();
    await Promise.all([AccountStore.erase(this.address), this.push.forget()]);
  }
}

/**
 * Migrates a store of release 0.1.0, which kept the privacy settings in each browser. Settings left at their defaults
 * move too, or another browser's choice could make this one hide less. They are deleted here only once the edit is stored.
 */
async function movePrivacyToVault(
  store: AccountStore,
  { vaultKey }: Enrolment,
  stored: StoredPreferences,
): Promise<void> {
  if (stored.privacyInVault) return;
  const choices = privacyIn(stored);
  await new HeldEdits(store, vaultKey).add([{ type: 'adoptPrivacy', choices }]);
  await store.savePreferences({ privacyInVault: true });
  await store.forgetPreferences(Object.keys(choices));
}
