import type { Address } from '../../shared/base/address.ts';
import { Failure, failureOf } from '../base/failure.ts';
import { abortable, backoff, deadline, pause } from '../base/waiting.ts';
import { ActiveTabLock } from './active-tab-lock.ts';
import type { Home } from './home/home.ts';
import { Connection, type ConnectionEvents } from './sip/connection.ts';
import { register } from './sip/register.ts';

const EXPIRY_SECONDS = 600;
/** Closing the connection ends the binding too, so an unanswered farewell is not worth a longer wait. */
const UNREGISTER_MS = 2000;
/** For the answer to a REGISTER. It doubles with each failure, so that a server that is only slow gets its turn. */
const REPLY_MS = 4000;
/** RFC 3261 section 17.1.2.2, timer F. */
const MAX_REPLY_MS = 32_000;

/** `elsewhere`: another tab of this browser takes the account's calls. */
export type ConnectionState =
  { status: 'connecting' | 'ready' | 'elsewhere' } | { status: 'down'; failure: Failure };

export interface ConnectionOwner extends ConnectionEvents {
  /** A fresh name for one REGISTER. */
  pseudonym(): Promise<Address>;
  onState(state: ConnectionState): void;
}

/** Keeps the connection to the home open and registered while this is the active tab, until it is closed. */
export class HomeConnection {
  readonly #home: Home;
  readonly #owner: ConnectionOwner;
  readonly #closed = new AbortController();
  readonly #tabLock: ActiveTabLock;
  readonly #connection: Connection;
  #woken = new AbortController();
  #rerouted = false;

  constructor(home: Home, owner: ConnectionOwner) {
    this.#home = home;
    this.#owner = owner;
    this.#tabLock = new ActiveTabLock(home.credentials, this.#closed.signal);
    this.#connection = new Connection(home, owner);
  }

  /** While it has a socket. */
  get connection(): Connection | undefined {
    return this.#connection.closed.aborted ? undefined : this.#connection;
  }

  /** Resolves once the line is closed, and never rejects. */
  async run(): Promise<void> {
    while (!this.#closed.signal.aborted) {
      await this.#stayRegistered(
        await this.#tabLock.take(() => this.#owner.onState({ status: 'elsewhere' })),
      );
    }
  }

  /** Checks the socket and registers now, instead of at the next refresh or retry. */
  wake(): void {
    void this.#connection.check();
    this.#woken.abort();
  }

  /** Connects afresh, because the person has begun or ceased to roam. */
  reroute(): void {
    this.#rerouted = true;
    this.#connection.drop();
    this.#woken.abort();
  }

  /** Takes the account's calls over from the tab that has them. */
  takeOver(): void {
    this.#tabLock.takeOver();
  }

  async unregister(): Promise<void> {
    if (!this.connection) return;
    const unregistering = this.#register(0, this.#closed.signal, UNREGISTER_MS);
    await Promise.race([Promise.allSettled([unregistering]), pause(UNREGISTER_MS)]);
  }

  close(): void {
    this.#closed.abort();
    this.#connection.close();
  }

  async #stayRegistered(inactive: AbortSignal): Promise<void> {
    const connection = this.#connection;
    if (!inactive.aborted) this.#owner.onState({ status: 'connecting' });
    for (let failures = 0; !inactive.aborted; ) {
      this.#woken = new AbortController();
      if (this.#rerouted) {
        [this.#rerouted, failures] = [false, 0];
        this.#owner.onState({ status: 'connecting' });
      }
      try {
        await abortable(connection.open(), inactive);
        const { closed } = connection;
        const stop = AbortSignal.any([inactive, closed]);
        await abortable(connection.drained, stop);
        const replyMs = Math.min(MAX_REPLY_MS, REPLY_MS * 2 ** failures);
        const seconds = await abortable(this.#register(EXPIRY_SECONDS, stop, replyMs), stop);
        failures = 0;
        this.#owner.onState({ status: 'ready' });
        // Half-way leaves time for retries, and for the slow timers of a tab in the background.
        await pause((seconds * 1000) / 2, this.#woken.signal, stop);
        // A socket that has been replaced is no failure: its successor is registered at once.
        connection.closed.throwIfAborted();
      } catch (error) {
        if (inactive.aborted) return;
        if (this.#rerouted) continue;
        this.#owner.onState({ status: 'down', failure: failureOf(error) });
        await pause(backoff(failures++), this.#woken.signal, inactive, connection.reopened);
      }
    }
  }

  async #register(seconds: number, stop: AbortSignal, replyMs: number): Promise<number> {
    try {
      const self = await this.#owner.pseudonym();
      stop.throwIfAborted();
      return await abortable(register(this.#connection, self, seconds), deadline(replyMs, stop));
    } catch (error) {
      // A 403 does not say why. The API does: it rejects with `device_revoked` if that is the reason.
      const refused = error instanceof Failure && error.code === 'refused';
      if (refused) await this.#home.document(this.#home.credentials.realm);
      throw error;
    }
  }
}
