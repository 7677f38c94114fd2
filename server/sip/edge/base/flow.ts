import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';

export type Transport = 'udp' | 'tcp' | 'tls' | 'ws' | 'wss';

/** Where a request that takes no accepted flow is sent first. */
export interface Hop {
  transport: 'udp' | 'tcp' | 'tls';
  host: string;
  port: number;
}

export interface FlowWatcher {
  onFlowClosed(): void;
}

export function flowKey(transport: Transport, address: string, port: number): string {
  return `${transport}|${address}|${port}`;
}

/** A path to one peer (RFC 5626 §2.1): a connection, or over UDP an address and port. */
export abstract class Flow {
  readonly transport: Transport;
  /** The peer's address; for a flow that the edge opens, its name until that is resolved. */
  address: string;
  readonly port: number;
  readonly dialled: boolean;
  #open = true;
  #known = false;
  #watchers: Set<FlowWatcher> | undefined;
  /** Contact user to the time at which its registration ends. */
  #registrations: Map<string, number> | undefined;

  constructor(transport: Transport, address: string, port: number, dialled: boolean) {
    this.transport = transport;
    this.address = address;
    this.port = port;
    this.dialled = dialled;
  }

  /** Neither throws nor calls back: a flow that cannot deliver closes later. */
  abstract send(text: string): void;

  /** A request on this flow has had no answer. */
  doubt(): void {}

  get key(): string {
    return flowKey(this.transport, this.address, this.port);
  }

  get open(): boolean {
    return this.#open;
  }

  get reliable(): boolean {
    return this.transport !== 'udp';
  }

  get isWebSocket(): boolean {
    return this.transport === 'ws' || this.transport === 'wss';
  }

  /** Whether the application has accepted a registration or a call over this connection. */
  get known(): boolean {
    return this.#known;
  }

  markKnown(): void {
    this.#known = this.reliable;
  }

  watch(watcher: FlowWatcher): void {
    this.#watchers ??= new Set();
    this.#watchers.add(watcher);
  }

  unwatch(watcher: FlowWatcher): void {
    if (this.#watchers?.delete(watcher) && this.#watchers.size === 0) this.#watchers = undefined;
  }

  /** Marks the flow closed and tells its transactions and dialogs. */
  closed(onBug: (error: unknown) => void): void {
    if (!this.#open) return;
    this.#open = false;
    for (const watcher of this.#watchers ?? []) {
      try {
        watcher.onFlowClosed();
      } catch (error) {
        onBug(error);
      }
    }
    this.#watchers = this.#registrations = undefined;
  }

  /** At the limit, the registration that was refreshed longest ago makes room. */
  register(user: string, until: number): void {
    this.#registrations ??= new Map();
    this.#registrations.delete(user);
    this.#registrations.set(user, until);
    if (this.#registrations.size <= EDGE_LIMITS.registrationsPerConnection) return;
    const [oldest = ''] = this.#registrations.keys();
    this.#registrations.delete(oldest);
  }

  unregister(user: string): void {
    this.#registrations?.delete(user);
  }

  unregisterAll(): void {
    this.#registrations = undefined;
  }

  isRegistered(user: string, now: number): boolean {
    return (this.#registrations?.get(user) ?? now) > now;
  }

  /** Whether a transaction or dialog depends on this flow. */
  get busy(): boolean {
    return !!this.#watchers;
  }

  /** Whether a transaction, dialog or registration depends on this flow. */
  isNeeded(now: number): boolean {
    return this.busy || [...(this.#registrations?.values() ?? [])].some((until) => until > now);
  }
}

/** Stands in for a flow that does not exist, so that a request to it is echoed and fails like any other. */
export class MissingFlow extends Flow {
  override get open(): boolean {
    return false;
  }

  send(): void {}
}

/** What the SIP core needs from the sockets. */
export interface Network {
  /** The port that the edge announces for each transport. */
  readonly ports: Readonly<Record<Transport, number>>;
  readonly advertisedHost: string;
  /** Takes the place of both, for TLS. */
  readonly advertisedTls?: { host: string; port: number } | undefined;
  /** The open connection that a peer made from this address and port; for UDP, a flow to there. */
  accepted(transport: Transport, address: string, port: number): Flow | undefined;
  /** Returns at once. The flow holds what is sent until it is connected, and closes if it cannot be. */
  dial(hop: Hop): Flow;
}
