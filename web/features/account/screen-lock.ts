import { LOCK_LIMITS } from '../../../shared/base/limits.ts';
import { Failure } from '../../base/failure.ts';
import { Observable } from '../../base/observable.ts';
import { ringsHere } from '../../phone/call/call-state.ts';
import type { Phone } from '../../phone/phone.ts';
import { findEnrolled, storedAddresses } from '../vault/store.ts';
import {
  type Lock,
  openLock,
  readLock,
  removeLock,
  saveLock,
  saveLockMinutes,
} from '../vault/stored-accounts.ts';
import { loadPasswordHash, lockKeyOf, newLockKey } from './lock-keys.ts';

const SIGNS_OF_USE = ['pointerdown', 'keydown', 'wheel', 'input'];

interface State {
  /** The browser's lock, if it has one. */
  lock?: Lock;
  /** Whether this tab must show nothing but the way to unlock it. */
  locked: boolean;
}

/** A call that only rings does not count, or any caller could keep a tab unlocked. */
export const isInCall = (phone: Phone | undefined): boolean =>
  phone?.calls.live.some(({ state }) => !ringsHere(state)) ?? false;

/** An account whose vault key cannot be encrypted, so that a lock would not cover it. */
export const accountWithOldKey = async (): Promise<string | undefined> =>
  findEnrolled(await storedAddresses(), ({ vaultKey }) => !vaultKey.extractable);

/** The browser's lock, and whether this tab is locked. A tab that locks keeps its account open, so that it rings. */
export class ScreenLock extends Observable<State> {
  /** Another tab has erased all that this locked tab has behind its lock. The screen must change before it is uncovered. */
  onErased: () => void = () => {};
  readonly #tabs = new BroadcastChannel('sotto lock');
  /** Of the account that this tab has on its screen, or behind the lock. */
  #phone: Phone | undefined;
  /** Of the browser's key that the lock is for. */
  #id: string | undefined;
  #isErased = false;
  #usedAt = Date.now();
  /** "Lock now" was pressed while this tab was in a call. */
  #asked = false;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor() {
    super({ locked: false });
    this.#tabs.onmessage = async ({ data }) => {
      await this.#follow();
      if (data === 'lock') this.#lockSoon();
    };
    // The time is checked first, since no timer runs while a device sleeps.
    const used = () => {
      this.#check();
      this.#usedAt = Date.now();
    };
    for (const type of SIGNS_OF_USE) addEventListener(type, used, { capture: true, passive: true });
    document.addEventListener('visibilitychange', () => this.#check());
  }

  /** Reads the lock from disk. False if the accounts there cannot be opened until this tab is unlocked. */
  async read(): Promise<boolean> {
    const { id, lock, hasKey } = await readLock();
    // Erasing a lock must not uncover what was behind it.
    this.#isErased = this.state.locked && this.#id !== undefined && id !== this.#id;
    if (this.#isErased) return hasKey || !lock;
    this.#id = id;
    if (!this.state.lock) this.#usedAt = Date.now();
    clearInterval(this.#timer);
    if (lock) this.#timer = setInterval(() => this.#check(), LOCK_LIMITS.checkMs);
    // So that the tab can be unlocked while the home is away.
    if (lock && !lock.passkey) loadPasswordHash().catch(() => {});
    this.update({ lock, locked: lock !== undefined && (this.state.locked || !hasKey) });
    return hasKey || !lock;
  }

  /** Call it once the screen has changed. */
  async cover(phone: Phone | undefined): Promise<void> {
    this.#phone = phone;
    if (this.#isErased && !phone) this.#id = undefined;
    await this.#reread();
  }

  /** Without a `password`, the lock is a new passkey. */
  async set(password?: string): Promise<void> {
    if (await accountWithOldKey()) throw new Failure('lock_old_key');
    const { recipe, key } = await newLockKey(password);
    await this.#change(saveLock({ ...recipe, minutes: LOCK_LIMITS.defaultMinutes }, key));
  }

  setMinutes(minutes: number): Promise<void> {
    return this.#change(saveLockMinutes(minutes));
  }

  remove(): Promise<void> {
    return this.#change(removeLock());
  }

  /** In every tab. One that is in a call locks when the call ends. */
  lockNow(): void {
    this.#tabs.postMessage('lock');
    this.#lockSoon();
  }

  /** In this tab alone. */
  async unlock(password?: string): Promise<void> {
    const { id, lock } = await readLock();
    if (!lock || id !== this.#id) return this.#follow();
    if (!(await openLock(await lockKeyOf(lock, password)))) throw new Failure('lock_wrong');
    this.#usedAt = Date.now();
    this.update({ locked: false });
  }

  /** For a change that was made to the files in another way. */
  tellOtherTabs(): void {
    this.#tabs.postMessage('changed');
  }

  async #change(write: Promise<void>): Promise<void> {
    await write;
    this.tellOtherTabs();
    await this.read();
  }

  /** If the disk cannot be read, the tab stays as it is. */
  async #reread(): Promise<void> {
    await this.read().catch(() => {});
  }

  /** An open account hears of the erasing from its store. */
  async #follow(): Promise<void> {
    await this.#reread();
    if (this.#isErased && !this.#phone) this.onErased();
  }

  #lockSoon(): void {
    this.#asked = this.state.lock !== undefined && !this.state.locked;
    this.#check();
  }

  #check(): void {
    const { lock, locked } = this.state;
    if (!lock || locked) return;
    if (isInCall(this.#phone)) {
      this.#usedAt = Date.now();
      return;
    }
    // A clock that was set back counts as time that has passed.
    if (!this.#asked && Math.abs(Date.now() - this.#usedAt) < lock.minutes * 60_000) return;
    this.#asked = false;
    this.update({ locked: true });
  }
}
