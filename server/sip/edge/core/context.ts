import type { Network, Transport } from '../base/flow.ts';
import type { Timers } from '../base/timers.ts';
import { randomToken } from '../syntax/random.ts';
import { ClientTransactions } from '../transaction/client.ts';
import { ServerTransactions } from '../transaction/server.ts';
import { LocalAddress } from './compose.ts';

/** What all requests and dialogs of one edge share: its network, timers and transactions. */
export class Context {
  readonly network: Network;
  readonly timers: Timers;
  readonly clients: ClientTransactions;
  readonly servers: ServerTransactions;
  readonly #locals: Partial<Record<Transport, LocalAddress>> = {};
  /** An application that outlives one edge must not mistake the next one's ids for old ones. */
  readonly #epoch = randomToken().slice(0, 6);
  #count = 0;

  constructor(network: Network, timers: Timers) {
    this.network = network;
    this.timers = timers;
    this.servers = new ServerTransactions(timers);
    this.clients = new ClientTransactions(timers);
  }

  local(transport: Transport): LocalAddress {
    this.#locals[transport] ??= new LocalAddress(this.network, transport);
    return this.#locals[transport];
  }

  /** For the control connection only: these ids never reach the network. */
  nextId(): string {
    return this.#epoch + (this.#count++).toString(36);
  }
}
