import { deviceIdOf, type NextVault } from '../../../shared/api/account.ts';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import { CallKeyError } from '../../../shared/call-keys/errors.ts';
import { revisionTag } from '../../../shared/sip/account-watch.ts';
import { follows, hasEditionsLeft, merge, noteWriter, restartEditions } from '../../../shared/vault/forks.ts';
import { makeRoom } from '../../../shared/vault/padding.ts';
import { hasSoundSections } from '../../../shared/vault/section.ts';
import { newVault, openVault, sealVault, type VaultContents } from '../../../shared/vault/vault.ts';
import { secretOf } from '../../phone/sip/digest.ts';
import { getVault, putVault, untilWritten } from './api.ts';
import type { AccountStore } from './store.ts';

/** For a write that is part of another request, perhaps under another key. */
interface Delivery {
  send?(next: NextVault): Promise<unknown>;
  key?: CryptoKey;
  /** The key that the password gives. If the home's vault does not open under it, a thief has spoilt it, and the copy counts. */
  present?: CryptoKey;
}

type Change = (contents: VaultContents) => void | Promise<void>;

type Store = Pick<AccountStore, 'vault' | 'saveVault' | 'inTurn'>;

/**
 * The account's vault at its home, and this browser's copy, which keeps the home from turning it back.
 * Requests take turns, or the home could hold back an old answer until a newer copy had been saved.
 */
export class Vault {
  readonly #device: DeviceCredentials;
  readonly #key: CryptoKey;
  readonly #store: Store;
  readonly #listeners = new Set<() => void>();
  #contents: VaultContents | undefined;
  /** The home's number for the last vault that this tab read or wrote. */
  #revision: number | undefined;

  /** For a browser that has no store for the account yet. */
  static withoutCopy(device: DeviceCredentials, key: CryptoKey): Vault {
    return new Vault(device, key, {
      vault: async () => undefined,
      saveVault: async () => {},
      inTurn: (work) => work(),
    });
  }

  constructor(device: DeviceCredentials, key: CryptoKey, store: Store) {
    this.#device = device;
    this.#key = key;
    this.#store = store;
  }

  /** What was last read or written here, for views. Missing until the vault has first been opened. */
  get contents(): VaultContents | undefined {
    return this.#contents;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  async read(): Promise<VaultContents> {
    const local = await this.#open(await this.#store.vault());
    return local ? this.#publish(local) : this.sync();
  }

  /** An account that has no keys yet gets them here. */
  sync(): Promise<VaultContents> {
    return this.#store.inTurn(() => this.#sync());
  }

  /** Fetches the vault, unless the tag is that of the revision which this tab has. */
  catchUp(tag: string | undefined): Promise<void> {
    const secret = secretOf(this.#device);
    return this.#store.inTurn(async () => {
      if (this.#revision === undefined || tag !== (await revisionTag(secret, this.#revision)))
        await this.#sync();
    });
  }

  update(change: Change, delivery?: Delivery): Promise<VaultContents> {
    return this.#store.inTurn(() => this.#write(change, delivery));
  }

  async #sync(): Promise<VaultContents> {
    const { revision, contents, behind } = await this.#pull();
    if (!contents || behind) return this.#write(() => {});
    this.#revision = revision;
    return this.#publish(contents);
  }

  #write(change: Change, { send, key = this.#key, present }: Delivery = {}) {
    return untilWritten(async () => {
      const { revision, contents = await newVault() } = await this.#pull(present);
      makeRoom(contents);
      await change(contents);
      if (key !== this.#key) restartEditions(contents);
      contents.edition++;
      noteWriter(contents, deviceIdOf(this.#device.password).slice(0, 8));
      const next = { revision, blob: await sealVault(contents, key) };
      await (send ? send(next) : putVault(this.#device, { ...next, keys: contents.keys.public }));
      await this.#store.saveVault(next.blob);
      this.#revision = revision + 1;
      return this.#publish(contents);
    });
  }

  /** A read does not wait its turn, so it may end after a write that is newer. */
  #publish(contents: VaultContents): VaultContents {
    if (contents.edition <= (this.#contents?.edition ?? 0)) return contents;
    this.#contents = contents;
    for (const listener of this.#listeners) listener();
    return contents;
  }

  /** The newer of the two copies. The home's is `behind` after a restore from a backup, or if it lies. */
  async #pull(present?: CryptoKey): Promise<{ revision: number; contents?: VaultContents; behind: boolean }> {
    const copy = await this.#store.vault();
    const local = await this.#open(copy, present);
    const { revision, blob } = await getVault(this.#device);
    const remote = await this.#openRemote(blob, local).catch((error) =>
      present && local ? undefined : Promise.reject(error),
    );
    // Another blob of the same edition may be a write that the home called failed.
    if (!blob || !remote || (local && blob !== copy && local.edition >= remote.edition)) {
      return { revision, contents: local, behind: true };
    }
    if (local && !follows(remote, local)) {
      merge(remote, local);
      return { revision, contents: remote, behind: true };
    }
    if (blob !== copy) await this.#store.saveVault(blob);
    return { revision, contents: remote, behind: false };
  }

  /** What a thief has spoilt must not take the place of the copy. An account's keys change only with the vault's key. */
  async #openRemote(blob: string | undefined, local?: VaultContents): Promise<VaultContents | undefined> {
    const remote = await this.#open(blob);
    if (!remote || (local && local.edition >= remote.edition)) return remote;
    const hasOtherKeys = local && JSON.stringify(local.keys) !== JSON.stringify(remote.keys);
    if (hasOtherKeys || !hasSoundSections(remote) || !hasEditionsLeft(remote))
      throw new CallKeyError('bad_vault');
    return remote;
  }

  async #open(blob: string | undefined, key = this.#key): Promise<VaultContents | undefined> {
    return blob ? openVault(blob, key) : undefined;
  }
}
