import { formatAddress } from '../../../shared/base/address.ts';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import { Throttle } from '../../base/throttle.ts';
import { backoff, pause } from '../../base/waiting.ts';
import type { Keyring, Pins } from '../../phone/home/home.ts';
import type { Vault } from '../vault/vault.ts';
import { forgetUnusedDomains } from './domains.ts';
import { applyEdit, type Edit, fits, isByHand, isShownAtOnce, needsWrite, withEdits } from './edits.ts';
import type { HeldEdits } from './held-edits.ts';
import { type Entry, history } from './sections.ts';

/** An edit that the home does not have after this long is called unsaved. */
export const PATIENCE_MS = 3000;
/**
 * Anyone can make the phone ring. This many unanswered calls in a row each get a write at once. After that, one write
 * takes all the calls of an interval.
 */
export const RINGS_AT_ONCE = 5;
export const RING_WRITE_MS = 15_000;
/** The same for fetching the vault, since a visited proxy can make up a NOTIFY. */
const FETCHES_AT_ONCE = 10;
const FETCH_MS = 2000;

/** They change nothing, but make their sections take their room with the first write. */
const RESERVATIONS: Edit[] = [
  { type: 'privacy', choices: {} },
  { type: 'call', entry: undefined },
];

type VaultAccess = Pick<Vault, 'contents' | 'subscribe' | 'read' | 'sync' | 'catchUp' | 'update'>;
type EditStore = Pick<HeldEdits, 'add' | 'list' | 'remove' | 'inTurn'>;

const isTaken = (entry: Entry | undefined) => Boolean(entry?.out) || entry?.result === 'answered';

/** For a failure that `#failed` has dealt with. */
const retried = () => {};

/**
 * Contacts, history and settings as the person sees them: the vault, with the edits that are not in it yet.
 *
 * An edit is stored on the device, sent at once, and sent again until the home has it. Every call ends with one
 * write, whoever called and whether or not it left an entry.
 *
 * Calls and lines take their keys from here too, so that a key which shows as verified is the one that is used.
 */
export class AccountData implements Keyring {
  /** Hears why a request to the home failed. */
  onFailure: (failure: Failure) => void = () => {};
  readonly #vault: VaultAccess;
  readonly #store: EditStore;
  readonly #home: string;
  readonly #listeners = new Set<() => void>();
  readonly #closed = new AbortController();
  readonly #rings = new Throttle(RINGS_AT_ONCE, RING_WRITE_MS, () => this.flush().catch(retried));
  readonly #fetches = new Throttle(FETCHES_AT_ONCE, FETCH_MS, () => this.#fetch());
  /** What the device's store has, by id, and the edits that are on their way into it. */
  #held = new Map<string, Edit>();
  #arriving: Edit[] = [];
  #storing: Promise<unknown> = Promise.resolve();
  #contents: VaultContents | undefined;
  #trouble: Failure | undefined;
  #patience: ReturnType<typeof setTimeout> | undefined;
  #queued: Promise<unknown> | undefined;
  #announced: string | undefined;
  #failures = 0;
  #retries = new Set<'write' | 'fetch'>();

  /** `home` is the account's domain. */
  constructor(vault: VaultAccess, store: EditStore, home: string) {
    this.#vault = vault;
    this.#store = store;
    this.#home = home;
    vault.subscribe(() => this.#changed());
  }

  /**
   * Missing until the vault has first been opened. A new contact or a block shows only once the home has it, or
   * once there is `trouble` to show beside it.
   */
  get contents(): VaultContents | undefined {
    const shown = this.waiting.filter((edit) => this.#trouble || isShownAtOnce(edit));
    this.#contents ??= this.#vault.contents && withEdits(this.#vault.contents, shown);
    return this.#contents;
  }

  /** Every edit that the home does not have yet. */
  get waiting(): Edit[] {
    return [...this.#held.values(), ...this.#arriving];
  }

  /** What the person has changed, and the home does not have yet. */
  get unsaved(): Edit[] {
    return this.waiting.filter(isByHand);
  }

  /** Why there are `unsaved` edits, unless they are only just on their way. */
  get trouble(): Failure | undefined {
    return this.#trouble;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  async read(): Promise<VaultContents> {
    const held = await this.#load();
    return withEdits(await this.#vault.read(), held.values());
  }

  async sync(): Promise<VaultContents> {
    const held = await this.#load();
    return withEdits(await this.#vault.sync(), held.values());
  }

  async pin({ holder, issuer }: Pins): Promise<VaultContents> {
    const contact = holder && {
      address: formatAddress(holder.address),
      keys: holder.keys,
      replaces: holder.replaces,
    };
    const domain = issuer && { name: issuer.domain, signingKey: issuer.signingKey };
    await this.hold({ type: 'pin', contact, domain });
    return this.read();
  }

  /** The edits that wait go first. Written later, an earlier one could take back what `change` pins. */
  update(change: (contents: VaultContents) => void): Promise<VaultContents> {
    return this.#store.inTurn(() => this.#write(change));
  }

  /** Resolves when the home has the edits, or else when `trouble` says that it has not. Rejects if they do not fit. */
  async edit(...edits: Edit[]): Promise<void> {
    await this.hold(...edits);
    const over = new AbortController();
    await Promise.race([this.flush().catch(retried), pause(PATIENCE_MS, over.signal)]);
    over.abort();
  }

  /** Keeps edits on the device for the next write, and causes none. */
  async hold(...edits: Edit[]): Promise<void> {
    const { contents } = this.#vault;
    if (contents && !fits(withEdits(contents, this.waiting), edits)) throw new Failure('vault_full');
    this.#arriving = [...this.#arriving, ...edits];
    this.#changed();
    await this.#load(() => this.#store.add(edits)).finally(() => {
      this.#arriving = this.#arriving.filter((edit) => !edits.includes(edit));
      this.#changed();
    });
  }

  /** Notes a call without a write. A blocked call has no entry, and is noted all the same. */
  async noteCall(entry: Entry | undefined): Promise<void> {
    const waiting = this.waiting.filter(({ type }) => type === 'call').length;
    // One blocked call stands for any number.
    if (!isTaken(entry) && waiting >= (entry ? CLIENT_LIMITS.unsavedCalls : 1)) return;
    const log = this.contents && history.of(this.contents);
    await this.hold({
      type: 'call',
      entry: log?.keep === false ? undefined : entry,
      clears: log?.clears ?? 0,
    });
  }

  /** When the write is made depends only on whether the call was placed or answered here, which the home knows. */
  async callEnded(entry: Entry | undefined): Promise<void> {
    if (this.#closed.signal.aborted) return;
    await this.noteCall(entry).catch(() => {
      // A vault that is full goes without the entry, and the write is made all the same.
    });
    await (isTaken(entry) ? this.flush().catch(retried) : this.#rings.ask());
  }

  /** The home says that the vault has changed, or that it refuses this device. */
  announce(revisionTag: string | undefined): void {
    this.#announced = revisionTag;
    void this.#fetches.ask();
  }

  /** Sends what waits, whichever tab left it. A write that is put off after many rings keeps its time. */
  async sendWaiting(): Promise<void> {
    const waiting = [...(await this.#load()).values()];
    if (waiting.some(this.#rings.isWaiting ? isByHand : needsWrite)) await this.flush();
  }

  /** Writes, even if nothing waits. Those who ask while a write is under way share the next. */
  async flush(): Promise<void> {
    this.#queued ??= this.#store.inTurn(async () => {
      this.#queued = undefined;
      await this.#write().catch((error) => {
        void this.#retry('write');
        throw error;
      });
    });
    await this.#queued;
  }

  close(): void {
    this.#closed.abort();
    this.#rings.stop();
    this.#fetches.stop();
    clearTimeout(this.#patience);
  }

  /** Reads the store, after a change to it if there is one. Other tabs add edits there, and send this tab's. */
  #load(change?: () => Promise<void>): Promise<Map<string, Edit>> {
    const loaded = this.#storing.then(change).then(async () => {
      const [before, held] = [[...this.#held.keys()], await this.#store.list()];
      this.#held = held;
      if (before.join() !== [...held.keys()].join()) this.#changed();
      return held;
    });
    this.#storing = Promise.allSettled([loaded]);
    return loaded;
  }

  async #write(change?: (contents: VaultContents) => void): Promise<VaultContents> {
    const batch = await this.#load();
    let applied: string[] = [];
    const written = await this.#vault
      .update((vault) => {
        applied = [];
        for (const [id, edit] of batch) {
          // Another device may have filled the vault. Such an edit waits for room, and holds up no other.
          if (!fits(vault, [edit])) continue;
          applyEdit(vault, edit);
          applied.push(id);
        }
        change?.(vault);
        if (!change) forgetUnusedDomains(vault, this.#home);
        if (fits(vault, RESERVATIONS)) for (const edit of RESERVATIONS) applyEdit(vault, edit);
      })
      .catch((error) => {
        this.#failed(failureOf(error));
        throw error;
      });
    this.#failures = 0;
    await this.#load(() => this.#store.remove(applied));
    if (applied.length < batch.size) this.#failed(new Failure('vault_full'));
    return written;
  }

  async #fetch(): Promise<void> {
    await this.#vault.catchUp(this.#announced).catch((error) => {
      this.onFailure(failureOf(error));
      void this.#retry('fetch');
    });
  }

  #failed(failure: Failure): void {
    this.#trouble = failure;
    this.#changed();
    this.onFailure(failure);
  }

  async #retry(what: 'write' | 'fetch'): Promise<void> {
    if (this.#retries.has(what)) return;
    this.#retries.add(what);
    await pause(backoff(this.#failures++), this.#closed.signal);
    this.#retries.delete(what);
    if (this.#closed.signal.aborted) return;
    await (what === 'write' ? this.flush().catch(retried) : this.#fetch());
  }

  #changed(): void {
    if (this.unsaved.length === 0) {
      clearTimeout(this.#patience);
      [this.#patience, this.#trouble] = [undefined, undefined];
    } else {
      this.#patience ??= setTimeout(() => {
        this.#trouble ??= new Failure('server_unreachable');
        this.#changed();
      }, PATIENCE_MS);
    }
    this.#contents = undefined;
    for (const listener of this.#listeners) listener();
  }
}
