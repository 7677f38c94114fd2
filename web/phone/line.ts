import type { Address } from '../../shared/address.ts';
import { Failure, failureOf } from '../failure.ts';
import type { Home } from './home.ts';
import { Connection, type ConnectionEvents } from './sip/connection.ts';
import { register } from './sip/register.ts';
import { backoff, pause } from './waiting.ts';

const EXPIRY_SECONDS = 600;
/** Closing the connection ends the binding too, so an unanswered farewell is not worth a longer wait. */
const UNREGISTER_MS = 2000;

export type LineState = { status: 'connecting' | 'ready' } | { status: 'down'; failure: Failure };

export interface LineOwner extends ConnectionEvents {
  /** A fresh name for one REGISTER. */
  pseudonym(): Promise<Address>;
  onState(state: LineState): void;
}

/** Keeps one connection to the home open and registered, until it is closed. */
export class Line {
  readonly #home: Home;
  readonly #owner: LineOwner;
  readonly #closed = new AbortController();
  #woken = new AbortController();
  #connection: Connection | undefined;

  constructor(home: Home, owner: LineOwner) {
    this.#home = home;
    this.#owner = owner;
  }

  get connection(): Connection | undefined {
    return this.#connection?.closed.aborted ? undefined : this.#connection;
  }

  /** Resolves once the line is closed, and never rejects. */
  async run(): Promise<void> {
    const closed = this.#closed.signal;
    for (let failures = 0; !closed.aborted; ) {
      this.#woken = new AbortController();
      try {
        const connection = this.connection ?? (await this.#connect());
        const seconds = await this.#register(connection, EXPIRY_SECONDS);
        failures = 0;
        this.#owner.onState({ status: 'ready' });
        // Half-way leaves time for retries, and for the slow timers of a tab in the background.
        await pause((seconds * 1000) / 2, this.#woken.signal, connection.closed);
        connection.closed.throwIfAborted();
      } catch (error) {
        if (closed.aborted) return;
        this.#owner.onState({ status: 'down', failure: failureOf(error) });
        await pause(backoff(failures++), this.#woken.signal, closed);
      }
    }
  }

  /** Registers now, instead of at the next refresh or retry. */
  wake(): void {
    this.#woken.abort();
  }

  async unregister(): Promise<void> {
    const { connection } = this;
    if (connection)
      await Promise.race([Promise.allSettled([this.#register(connection, 0)]), pause(UNREGISTER_MS)]);
  }

  close(): void {
    this.#closed.abort();
    this.#connection?.close();
  }

  async #connect(): Promise<Connection> {
    const connection = new Connection(this.#home, this.#owner);
    this.#connection = connection;
    await connection.open();
    return connection;
  }

  async #register(connection: Connection, seconds: number): Promise<number> {
    try {
      return await register(connection, await this.#owner.pseudonym(), seconds);
    } catch (error) {
      // A 403 does not say why. The API does: it rejects with `device_revoked` if that is the reason.
      const refused = error instanceof Failure && error.code === 'refused';
      if (refused) await this.#home.document(this.#home.credentials.realm);
      throw error;
    }
  }
}
