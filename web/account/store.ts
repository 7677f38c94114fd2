import { type DBSchema, deleteDB, type IDBPDatabase, openDB } from 'idb';
import type { DeviceCredentials } from '../../shared/api.ts';
import { DEFAULT_MODE, isMode, type Mode } from '../../shared/modes.ts';
import type { Pins } from '../phone/home.ts';

const PREFIX = 'sotto:';
const VERSION = 1;

interface Schema extends DBSchema {
  device: { key: 'credentials'; value: DeviceCredentials };
  settings: { key: 'mode'; value: string };
  /** From a domain to its signing key. */
  pins: { key: string; value: string };
}

export async function storedAddresses(): Promise<string[]> {
  const names = (await indexedDB.databases()).map(({ name }) => name ?? '');
  return names.flatMap((name) => (name.startsWith(PREFIX) ? name.slice(PREFIX.length) : [])).sort();
}

/** All that this browser keeps of one account: a database of its own, so that erasing it leaves nothing. */
export class AccountStore implements Pins {
  readonly #db: IDBPDatabase<Schema>;

  /** Makes the database if it is missing. `onLost` says that another tab or the browser took it away. */
  static async open(address: string, onLost: () => void = () => {}): Promise<AccountStore> {
    const db = await openDB<Schema>(PREFIX + address, VERSION, {
      upgrade(db, from) {
        if (from < 1) for (const name of ['device', 'settings', 'pins'] as const) db.createObjectStore(name);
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
  }

  credentials(): Promise<DeviceCredentials | undefined> {
    return this.#db.get('device', 'credentials');
  }

  async saveCredentials(credentials: DeviceCredentials): Promise<void> {
    await this.#db.put('device', credentials, 'credentials');
  }

  async mode(): Promise<Mode> {
    const mode = await this.#db.get('settings', 'mode');
    return mode && isMode(mode) ? mode : DEFAULT_MODE;
  }

  async saveMode(mode: Mode): Promise<void> {
    await this.#db.put('settings', mode, 'mode');
  }

  async pinFirst(domain: string, signingKey: string): Promise<string> {
    const { store, done } = this.#db.transaction('pins', 'readwrite');
    const pinned = await store.get(domain);
    await Promise.all([pinned ?? store.add(signingKey, domain), done]);
    return pinned ?? signingKey;
  }

  async replacePin(domain: string, signingKey: string): Promise<void> {
    await this.#db.put('pins', signingKey, domain);
  }

  close(): void {
    this.#db.close();
  }
}
