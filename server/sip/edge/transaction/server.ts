import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { networkOf, Tally } from '../../../base/network/sources.ts';
import type { Flow } from '../base/flow.ts';
import { Timer, type Timers } from '../base/timers.ts';
import { T2, T4, TRANSACTION_TIMEOUT } from '../base/timing.ts';

type State = 'proceeding' | 'completed' | 'accepted' | 'confirmed' | 'terminated';

const doubleUpToT2 = (gap: number) => Math.min(2 * gap, T2);

/** A datagram's source can be forged, so all of UDP is one. */
const sourceOf = (flow: Flow) => (flow.reliable ? networkOf(flow.address) : 'udp');

/** The server transactions of one edge. */
export class ServerTransactions {
  readonly timers: Timers;
  readonly table = new Map<string, ServerTransaction>();
  readonly #countBySource = new Tally();
  readonly #bytesBySource = new Tally();
  #bytes = 0;

  constructor(timers: Timers) {
    this.timers = timers;
  }

  /** As in a `FairQueue`, a source may hold no more than is still free. */
  hasRoomFor(flow: Flow): boolean {
    const source = sourceOf(flow);
    return (
      this.#countBySource.of(source) < EDGE_LIMITS.transactions - this.table.size &&
      this.#bytesBySource.of(source) < EDGE_LIMITS.transactionBytes - this.#bytes
    );
  }

  /** Counts a transaction that begins or ends, with the size of its request. */
  count(flow: Flow, bytes: number, change: 1 | -1): void {
    const source = sourceOf(flow);
    this.#countBySource.add(source, change);
    this.#bytesBySource.add(source, change * bytes);
    this.#bytes += change * bytes;
  }
}

/**
 * The server transactions of RFC 3261 §17.2, with the Accepted state of RFC 6026 §7.1. It also repeats a 2xx
 * until the dialog reports its ACK (RFC 3261 §13.3.1.4), since timer L spans the same 64*T1.
 * It outlives its call by 32 s, so it holds no more than the one response that it may have to repeat.
 */
export class ServerTransaction {
  readonly #key: string;
  readonly #all: ServerTransactions;
  readonly #bytes: number;
  readonly #flow: Flow;
  readonly #invite: boolean;
  readonly #timer: Timer;
  #state: State = 'proceeding';
  #response: string | undefined;
  #onAckTimeout: (() => void) | undefined;

  constructor(all: ServerTransactions, key: string, flow: Flow, invite: boolean, bytes: number) {
    this.#all = all;
    this.#key = key;
    this.#flow = flow;
    this.#invite = invite;
    this.#bytes = bytes;
    this.#timer = new Timer(all.timers);
    all.table.set(key, this);
    all.count(flow, bytes, 1);
  }

  /** `onAckTimeout` is called if this is a 2xx to INVITE and `confirm` does not follow in time. */
  respond(status: number, text: string, onAckTimeout?: () => void): void {
    if (this.#state !== 'proceeding') return;
    this.#response = text;
    this.#flow.send(text);
    if (status < 200) return;

    const accepted = this.#invite && status < 300;
    this.#state = accepted ? 'accepted' : 'completed';
    if (accepted) this.#onAckTimeout = onAckTimeout;
    const terminate = () => this.#terminate();
    // A 2xx is repeated even over a connection, because a later hop may be UDP. Otherwise timers G, H and J.
    if (accepted || (this.#invite && !this.#flow.reliable)) {
      this.#timer.retransmit(() => this.#resend(), doubleUpToT2, terminate);
    } else if (this.#invite || !this.#flow.reliable) this.#timer.after(TRANSACTION_TIMEOUT, terminate);
    else terminate();
  }

  /** The request came again. */
  receiveDuplicate(): void {
    if (this.#state === 'proceeding' || this.#state === 'completed') this.#resend();
  }

  /** Returns false for the ACK of a 2xx, which belongs to the dialog (RFC 6026 §7.1). */
  receiveAck(): boolean {
    if (this.#state === 'accepted') return false;
    if (this.#state !== 'completed') return true;
    this.#state = 'confirmed';
    this.#response = undefined;
    // Timer I.
    if (this.#flow.reliable) this.#terminate();
    else this.#timer.after(T4, () => this.#terminate());
    return true;
  }

  /** The 2xx needs no more repeating. Late copies of the INVITE are absorbed until timer L. */
  confirm(): void {
    if (this.#state !== 'accepted' || this.#response === undefined) return;
    this.#response = this.#onAckTimeout = undefined;
    this.#timer.after(TRANSACTION_TIMEOUT, () => this.#terminate());
  }

  #resend(): void {
    if (this.#response !== undefined) this.#flow.send(this.#response);
  }

  #terminate(): void {
    this.#state = 'terminated';
    this.#timer.clear();
    this.#all.table.delete(this.#key);
    this.#all.count(this.#flow, this.#bytes, -1);
    this.#onAckTimeout?.();
  }
}
