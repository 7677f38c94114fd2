/** An account's records on disk: an IndexedDB database with a random name, whose values are encrypted. */

import { deleteDB, type IDBPDatabase, openDB } from 'idb';
import { type Bytes, fromUtf8, utf8 } from '../../../shared/base/bytes.ts';
import { decryptBytes, encryptBytes } from '../../../shared/base/cipher.ts';
import type { Records } from './records.ts';

const PREFIX = 'sotto-';
const STORE = 'records';

const additionalDataOf = (name: string) => utf8(`sotto record v1\0${name}`);
const beginningWith = (prefix: string) => IDBKeyRange.bound(prefix, `${prefix}\uffff`);

/** What follows `prefix` in the name of each database that has it. */
export async function databasesAfter(prefix: string): Promise<string[]> {
  const names = (await indexedDB.databases()).map(({ name }) => name ?? '');
  return names.flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
}

export const databaseName = (id: string): string => PREFIX + id;

export const databaseIds = (): Promise<string[]> => databasesAfter(PREFIX);

/** Other tabs that have it open let go of it, and are told. */
export const deleteDatabase = (id: string): Promise<void> => deleteDB(databaseName(id));

/** It needs no key, since the names of records are not encrypted. */
export async function hasRecord(id: string, name: string): Promise<boolean> {
  const db = await connect(id, () => {});
  return (await db.count(STORE, name).finally(() => db.close())) > 0;
}

async function connect(id: string, onLost: () => void): Promise<IDBPDatabase> {
  const db = await openDB(databaseName(id), 1, {
    upgrade: (db) => void db.createObjectStore(STORE),
    blocking() {
      db.close();
      onLost();
    },
    terminated: onLost,
  });
  return db;
}

export class Database implements Records {
  readonly id: string;
  readonly #db: IDBPDatabase;
  readonly #key: CryptoKey;
  #queue: Promise<unknown> = Promise.resolve();

  /** Makes the database if it is missing. `onLost` says that another tab or the browser took it away. */
  static async open(id: string, key: CryptoKey, onLost: () => void = () => {}): Promise<Database> {
    return new Database(id, await connect(id, onLost), key);
  }

  private constructor(id: string, db: IDBPDatabase, key: CryptoKey) {
    this.id = id;
    this.#db = db;
    this.#key = key;
  }

  read<T>(prefix: string): Promise<T[]> {
    return this.#inOrder(async () => {
      const [{ store }, range] = [this.#db.transaction(STORE), beginningWith(prefix)];
      const [names, values] = await Promise.all([store.getAllKeys(range), store.getAll(range)]);
      return Promise.all(values.map((value, i) => this.#open(String(names[i]), value) as Promise<T>));
    });
  }

  write(values: Record<string, unknown>, clear?: string): Promise<void> {
    return this.#inOrder(async () => {
      const sealed = await Promise.all(
        Object.entries(values).map(async ([name, value]) => [name, await this.#seal(name, value)] as const),
      );
      const transaction = this.#db.transaction(STORE, 'readwrite', { durability: 'strict' });
      const { store, done } = transaction;
      const requests = [
        clear && store.delete(beginningWith(clear)),
        ...sealed.map(([name, value]) => (value ? store.put(value, name) : store.delete(name))),
      ];
      // A reload just after a click must not undo the choice.
      transaction.commit();
      await Promise.all([...requests, done]);
    });
  }

  close(): void {
    void this.#inOrder(async () => this.#db.close());
  }

  #inOrder<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = Promise.allSettled([result]);
    return result;
  }

  /** A key that cannot be exported cannot be encrypted either. */
  async #seal(name: string, value: unknown): Promise<Bytes | CryptoKey | undefined> {
    if (value === undefined || value instanceof CryptoKey) return value;
    return encryptBytes(this.#key, utf8(JSON.stringify(value)), additionalDataOf(name));
  }

  async #open(name: string, value: Bytes | CryptoKey): Promise<unknown> {
    if (value instanceof CryptoKey) return value;
    return JSON.parse(fromUtf8(await decryptBytes(this.#key, value, additionalDataOf(name))));
  }
}
