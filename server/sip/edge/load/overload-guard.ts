import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { type IsExempt, networkOf } from '../../../base/network/sources.ts';
import { PendingConnections } from './pending-connections.ts';
import { type NewRequest, RequestShedder, type Sender } from './request-shedder.ts';
import { SourceRate } from './source-rate.ts';

/** libuv reads at most this many from a socket in one turn (`uv__udp_recvmsg`), where it reads a stream dry. */
const DATAGRAMS_PER_TURN = 32;
const SWEEP_MS = 1000;

/** A process's defence against overload and floods. All its ports share one, as they share its time and files. */
export class OverloadGuard {
  readonly isExempt: IsExempt;
  readonly pending: PendingConnections;
  /** Told of each request that `admits` refuses. */
  onRefusal: ((method: string) => void) | undefined;
  readonly #shedder: RequestShedder;
  readonly #rates: Record<'stranger' | 'known' | 'http', SourceRate>;
  readonly #sweeper: NodeJS.Timeout;
  #turning = false;
  #datagrams = 0;

  constructor(isExempt: IsExempt, now = () => performance.now()) {
    this.isExempt = isExempt;
    this.pending = new PendingConnections(now, isExempt);
    this.#shedder = new RequestShedder(now, isExempt);
    this.#rates = {
      stranger: new SourceRate(EDGE_LIMITS.strangerMessagesPerSecond, now),
      known: new SourceRate(EDGE_LIMITS.knownMessagesPerSecond, now),
      http: new SourceRate(EDGE_LIMITS.httpRequestsPerSecond, now),
    };
    const parts = [this.pending, this.#shedder, ...Object.values(this.#rates)];
    this.#sweeper = setInterval(() => {
      for (const part of parts) part.sweep();
    }, SWEEP_MS).unref();
  }

  /** For a request outside any dialog or transaction. */
  admits(request: NewRequest, sender: Sender): boolean {
    this.#awaitTurn();
    const admitted = this.#shedder.admits(request, sender);
    if (!admitted) this.onRefusal?.(request.method);
    return admitted;
  }

  /** For a request that names a dialog or transaction which does not exist. */
  admitsStray(sender: Sender): boolean {
    return this.#shedder.isWithinRate(sender);
  }

  admitsHttp(address: string): boolean {
    return this.isExempt(address) || this.#rates.http.take(networkOf(address));
  }

  /** Counts a message on a connection, and gives the milliseconds by which its source is ahead of its rate. */
  countMessage(source: string, known: boolean): number {
    return this.#rates[known ? 'known' : 'stranger'].borrow(source, EDGE_LIMITS.pauseMs);
  }

  countDatagram(): void {
    this.#datagrams++;
    this.#awaitTurn();
  }

  close(): void {
    clearInterval(this.#sweeper);
  }

  #awaitTurn(): void {
    if (!this.#turning) setImmediate(this.#turn);
    this.#turning = true;
  }

  readonly #turn = (): void => {
    this.#shedder.turn(this.#datagrams >= DATAGRAMS_PER_TURN);
    this.#datagrams = 0;
    this.#turning = false;
    if (this.#shedder.busy) this.#awaitTurn();
  };
}
