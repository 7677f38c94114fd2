import { type DBSchema, deleteDB, type IDBPDatabase, openDB } from 'idb';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import type { Bytes } from '../../../shared/base/bytes.ts';
import type { Preferences } from '../../phone/home/preferences.ts';

const PREFIX = 'sotto:';
const VERSION = 1;

/** What makes this browser a device of the account, without the password. */
export interface Enrolment {
  credentials: DeviceCredentials;
  vaultKey: CryptoKey;
  deviceKey?: CryptoKey;
  renewals?: number;
}

/** `privacyInVault` is missing in a store of release 0.1.0, until its privacy settings are moved. */
export type StoredPreferences = Partial<Preferences> & { privacyInVault?: true };

/** An encrypted edit that waits to be written to the vault. */
export interface Held {
  id: string;
  iv: Bytes;
  sealed: ArrayBuffer;
}

interface Schema extends DBSchema {
  device: { key: 'enrolment'; value: Enrolment };
  /** One preference in each record, under its name. */
  settings: { key: string; value: StoredPreferences };
  /** The blob, as the home has it, and the edits that wait. */
  vault: { key: 'blob' | `held ${string}`; value: string | Held };
}

export async function storedAddresses(): Promise<string[]> {
  const names = (await indexedDB.databases()).map(({ name }) => name ?? '');
  return names.flatMap((name) => (name.startsWith(PREFIX) ? name.slice(PREFIX.length) : [])).sort();
}

/** All that this browser keeps of one account: a database of its own, so that erasing it leaves nothing. */
export class AccountStore {
  /** Another tab has stored a vault, or added or sent edits. */
  onChange: () => void = () => {};
  readonly #db: IDBPDatabase<Schema>;
  readonly #tabs: BroadcastChannel;

  /** Makes the database if it is missing. `onLost` says that another tab or the browser took it away. */
  static async open(address: string, onLost: () => void = () => {}): Promise<AccountStore> {
    const db = await openDB<Schema>(PREFIX + address, VERSION, {
      upgrade(db) {
        for (const name of ['device', 'settings', 'vault'] as const) db.createObjectStore(name);
      },
      blocking() {
        db.close();
        onLost();
      },
      terminated: onLost,
    });
    return new AccountStore(db);
  }

  /** Other tabs that have the account open let go of it, and are told. */
  static erase(address: string): Promise<void> {
    return deleteDB(PREFIX + address);
  }

  private constructor(db: IDBPDatabase<Schema>) {
    this.#db = db;
    this.#tabs = new BroadcastChannel(db.name);
    this.#tabs.onmessage = () => this.onChange();
  }

  enrolment(): Promise<Enrolment | undefined> {
    return this.#db.get('device', 'enrolment');
  }

  /** The copy of the vault goes, because the account may have been reset since it was made. `held` are under the new key. */
  async saveEnrolment(enrolment: Enrolment, held: Held[] = []): Promise<void> {
    const both = this.#db.transaction(['device', 'vault'], 'readwrite');
    await Promise.all([
      both.objectStore('vault').clear(),
      ...held.map((edit) => both.objectStore('vault').put(edit, `held ${edit.id}`)),
      both.objectStore('device').put(enrolment, 'enrolment'),
      both.done,
    ]);
  }

  /** Only those that were chosen. */
  async preferences(): Promise<StoredPreferences> {
    return Object.assign({}, ...(await this.#db.getAll('settings')));
  }

  /** Committed at once, with nothing read first: a reload just after the click must not undo the choice. */
  async savePreferences(change: StoredPreferences): Promise<void> {
    const settings = this.#db.transaction('settings', 'readwrite');
    const puts = Object.entries(change).map(([name, value]) => settings.store.put({ [name]: value }, name));
    settings.commit();
    await Promise.all([...puts, settings.done]);
  }

  async forgetPreferences(names: string[]): Promise<void> {
    const { store, done } = this.#db.transaction('settings', 'readwrite');
    await Promise.all([...names.map((name) => store.delete(name)), done]);
  }

  async vault(): Promise<string | undefined> {
    return (await this.#db.get('vault', 'blob')) as string | undefined;
  }

  async saveVault(blob: string): Promise<void> {
    await this.#db.put('vault', blob, 'blob');
    this.#tabs.postMessage(null);
  }

  async held(): Promise<Held[]> {
    return (await this.#db.getAll('vault', IDBKeyRange.bound('held ', 'held ~'))) as Held[];
  }

  async hold(edits: Held[]): Promise<void> {
    const { store, done } = this.#db.transaction('vault', 'readwrite');
    await Promise.all([...edits.map((edit) => store.put(edit, `held ${edit.id}`)), done]);
    this.#tabs.postMessage(null);
  }

  async release(ids: string[]): Promise<void> {
    const { store, done } = this.#db.transaction('vault', 'readwrite');
    await Promise.all([...ids.map((id) => store.delete(`held ${id}`)), done]);
    this.#tabs.postMessage(null);
  }

  /** Runs `work` while no other does, in any tab of the account. Work on the edits has a queue of its own. */
  inTurn<T>(work: () => Promise<T>, queue?: 'edits'): Promise<T> {
    return navigator.locks.request(queue ? `${this.#db.name} ${queue}` : this.#db.name, work);
  }

  close(): void {
    this.#tabs.close();
    this.#db.close();
  }
}
