import type { Tickets } from '../../../shared/api/home.ts';
import { utf8 } from '../../../shared/base/bytes.ts';
import { sha256 } from '../../../shared/base/hashes.ts';
import type { TicketKey } from '../../../shared/sealed-id/seal.ts';
import type { Home } from './home.ts';

/** A ticket must outlast the challenge and the request that answers it. */
const MARGIN_SECONDS = 60;

type Issuer = Pick<Home, 'credentials' | 'tickets'>;

/** Tickets of the `aes` suite. They stay in memory, so two tabs of an account never spend the same one. */
export class TicketCache {
  readonly #home: Issuer;
  #batch: Tickets | undefined;

  constructor(home: Issuer) {
    this.#home = home;
  }

  /** Gives nothing when none is to be had, whatever the cause: the caller then seals with `ecies`. */
  async take(now: number): Promise<TicketKey | undefined> {
    const usable = (batch?: Tickets) => batch?.tickets.length && batch.expires > now + MARGIN_SECONDS;
    if (!usable(this.#batch)) this.#batch = await this.#home.tickets().catch(() => undefined);
    const batch = this.#batch;
    const ticket = usable(batch) && batch?.tickets.pop();
    if (!batch || !ticket) return undefined;
    const { username, realm, password } = this.#home.credentials;
    const secret = await sha256(utf8(`${username}:${realm}:${password}`));
    return { suite: 'aes', id: batch.id, ticket, secret };
  }

  discard(): void {
    this.#batch = undefined;
  }
}
