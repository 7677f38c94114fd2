import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { borrowedAccounts, isBorrowed, MemoryRecords } from './borrowed.ts';
import { dropDeletedRecords } from './compaction.ts';
import {
  type Enrolment,
  type EnrolmentJson,
  enrolmentOf,
  enrolmentRecords,
  type Held,
  type HeldJson,
  heldOf,
  heldRecords,
  NAMES,
  type StoredPreferences,
  settingRecords,
} from './record-layout.ts';
import type { Records } from './records.ts';
import { eraseStored, openStored, storedAccounts } from './stored-accounts.ts';

export type { Enrolment, Held, StoredPreferences };

export async function storedAddresses(): Promise<string[]> {
  return isBorrowed() ? [...borrowedAccounts.keys()] : (await storedAccounts()).map(({ address }) => address);
}

/** The first of `addresses` whose enrolment passes the test. */
export async function findEnrolled(
  addresses: string[],
  test: (enrolment: Enrolment) => boolean,
): Promise<string | undefined> {
  for (const address of addresses) {
    const store = await AccountStore.open(address);
    const enrolment = await store.enrolment().finally(() => store.close());
    if (enrolment && test(enrolment)) return address;
  }
  return undefined;
}

/** Forgets this tab's borrowed accounts, and gives their devices. It does not wait, since the tab may be closing. */
export function dropBorrowed(): DeviceCredentials[] {
  const enrolments = [...borrowedAccounts.values()].map(({ values }) => values.get(NAMES.enrolment));
  borrowedAccounts.clear();
  return enrolments.flatMap((enrolment) => (enrolment as EnrolmentJson | undefined)?.credentials ?? []);
}

const deletions = (prefix: string, names: string[]) =>
  Object.fromEntries(names.map((name) => [prefix + name, undefined]));

/** All that this browser keeps of one account: encrypted on disk, or in memory if the computer is borrowed. */
export class AccountStore {
  /** Another tab has stored a vault, or added or sent edits. */
  onChange: () => void = () => {};
  /** The same in all tabs that share this store. It says nothing of the account. */
  readonly name: string;
  readonly #records: Records;
  readonly #tabs: BroadcastChannel;
  #closed = false;

  /** Makes the store if it is missing. `onLost` says that another tab or the browser took it away. */
  static async open(address: string, onLost?: () => void): Promise<AccountStore> {
    if (!isBorrowed()) return new AccountStore(await openStored(address, { onLost }));
    const records = borrowedAccounts.get(address) ?? new MemoryRecords();
    borrowedAccounts.set(address, records);
    return new AccountStore(records);
  }

  /** Other tabs that have the account open let go of it, and are told. */
  static async erase(address: string): Promise<void> {
    if (isBorrowed()) borrowedAccounts.delete(address);
    else await eraseStored(address);
  }

  private constructor(records: Records) {
    this.name = `sotto ${records.id}`;
    this.#records = records;
    this.#tabs = new BroadcastChannel(this.name);
    this.#tabs.onmessage = () => this.onChange();
  }

  async enrolment(): Promise<Enrolment | undefined> {
    const [json, oldKey] = await this.#records.read(NAMES.enrolment);
    return json ? enrolmentOf(json as EnrolmentJson, oldKey as CryptoKey) : undefined;
  }

  /** The copy of the vault goes, because the account may have been reset since it was made. `held` are under the new key. */
  async saveEnrolment(enrolment: Enrolment, held: Held[] = []): Promise<void> {
    const [oldKey] = await this.#records.read(NAMES.oldKey);
    await this.#records.write({ ...(await enrolmentRecords(enrolment)), ...heldRecords(held) }, NAMES.vault);
    if (oldKey && !isBorrowed()) await dropDeletedRecords();
  }

  /** Only an account that is used through an entry has one. */
  async homeKey(): Promise<string | undefined> {
    return (await this.#records.read<string>(NAMES.homeKey))[0];
  }

  saveHomeKey(key: string): Promise<void> {
    return this.#records.write({ [NAMES.homeKey]: key });
  }

  /** Only those that were chosen. */
  async preferences(): Promise<StoredPreferences> {
    return Object.assign({}, ...(await this.#records.read<StoredPreferences>(NAMES.setting)));
  }

  savePreferences(change: StoredPreferences): Promise<void> {
    return this.#records.write(settingRecords(change));
  }

  forgetPreferences(names: string[]): Promise<void> {
    return this.#records.write(deletions(NAMES.setting, names));
  }

  async vault(): Promise<string | undefined> {
    return (await this.#records.read<string>(NAMES.blob))[0];
  }

  saveVault(blob: string): Promise<void> {
    return this.#share({ [NAMES.blob]: blob });
  }

  async held(): Promise<Held[]> {
    return (await this.#records.read<HeldJson>(NAMES.held)).map(heldOf);
  }

  hold(edits: Held[]): Promise<void> {
    return this.#share(heldRecords(edits));
  }

  release(ids: string[]): Promise<void> {
    return this.#share(deletions(NAMES.held, ids));
  }

  /** Runs `work` while no other does, in any tab of the account. Work on the edits has a queue of its own. */
  inTurn<T>(work: () => Promise<T>, queue?: 'edits'): Promise<T> {
    return navigator.locks.request(queue ? `${this.name} ${queue}` : this.name, work);
  }

  close(): void {
    this.#closed = true;
    this.#tabs.close();
    this.#records.close();
  }

  async #share(values: Record<string, unknown>): Promise<void> {
    // Records in memory cannot be closed, and a late write could put an old vault beside a new key.
    if (this.#closed) throw new Error('The store is closed');
    await this.#records.write(values);
    if (!this.#closed) this.#tabs.postMessage(null);
  }
}
