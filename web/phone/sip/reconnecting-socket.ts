import { Failure } from '../../base/failure.ts';
import { deadline, pause } from '../../base/waiting.ts';
import type { Visit } from '../home/visit.ts';
import { Socket } from './socket.ts';
import { dropIdleConnections } from './stale-connections.ts';

/** With the two below, a server that dies in silence is replaced within 10 s. */
const PING_INTERVAL_MS = 5000;
/** It may be short, because a socket that is merely slow still wins against its replacement. */
const PONG_MS = 500;
/** In a hurry, a pong gets as long as the socket took to open, which is three round trips, but at least this. */
const HURRIED_PONG_MS = 100;
/** A SYN that was lost is repeated ever more slowly, so whoever is in a hurry starts afresh after this long. */
export const ATTEMPT_MS = 2500;
const REPLACEMENT_ATTEMPTS = 2;
const PATIENCE_MS = 10_000;

const NO_SOCKET = AbortSignal.abort(new Failure('server_unreachable'));

export interface SocketEvents {
  onMessage(message: string): void;
  /** For each socket, before anyone else can use it. */
  onOpen(): void;
  /** The proxy that the next socket goes to, in place of the home. */
  visit?(): Visit | undefined;
}

/** The way to the server: one socket at a time, which is replaced when it falls silent. */
export class ReconnectingSocket {
  readonly #url: string;
  readonly #events: SocketEvents;
  readonly #ended = new AbortController();
  #socket: Socket | undefined;
  #opening: { done: Promise<void>; stop: AbortController } | undefined;
  #checking: Promise<void> | undefined;
  #wentSilent = false;
  #openingMs = 0;
  #drained = Promise.resolve();
  /** Counts the changes of way. A socket that was asked for before one leads to the wrong server. */
  #drops = 0;

  constructor(url: string, events: SocketEvents) {
    this.#url = url;
    this.#events = events;
  }

  /** Aborts, with a `Failure`, when the present socket closes. It has aborted if there is none. */
  get closed(): AbortSignal {
    return this.#socket?.closed ?? NO_SOCKET;
  }

  /** Resolves once no HTTP request can meet a connection that died with the last socket. */
  get drained(): Promise<void> {
    return this.#drained;
  }

  /** Opens a socket unless one is open. Those who ask together share an attempt, and the least patient ends it. */
  async open(patienceMs = PATIENCE_MS): Promise<void> {
    if (!this.closed.aborted) return;
    if (!this.#opening) {
      const stop = new AbortController();
      const done = this.#connect(stop.signal).finally(() => {
        this.#opening = undefined;
      });
      this.#opening = { done, stop };
    }
    const { done, stop } = this.#opening;
    const timer = setTimeout(() => stop.abort(), patienceMs);
    await done.finally(() => clearTimeout(timer));
  }

  /** Resolves once the socket has answered a ping, has been replaced, or is closed. */
  check(inHurry = false): Promise<void> {
    const pongMs = inHurry ? Math.min(PONG_MS, Math.max(HURRIED_PONG_MS, this.#openingMs)) : PONG_MS;
    this.#checking ??= this.#check(pongMs).finally(() => {
      this.#checking = undefined;
    });
    return this.#checking;
  }

  /** False if there is no socket. */
  send(message: string): boolean {
    if (this.closed.aborted) return false;
    this.#socket?.send(message);
    return true;
  }

  /** Gives up the present socket, and any that is being opened. */
  drop(): void {
    this.#drops++;
    this.#opening?.stop.abort();
    this.#socket?.close();
  }

  close(): void {
    this.#ended.abort();
    this.#socket?.close();
  }

  async #check(pongMs: number): Promise<void> {
    const socket = this.#socket;
    if (!socket || socket.closed.aborted) return;
    const heard = socket.ping();
    const settled = AbortSignal.any([heard, socket.closed]);
    await pause(pongMs, settled);
    for (let attempt = 0; attempt < REPLACEMENT_ATTEMPTS && !settled.aborted; attempt++) {
      this.#wentSilent = true;
      const stop = deadline(ATTEMPT_MS, settled);
      await this.#connect(stop, heard).catch(() => pause(ATTEMPT_MS, stop));
    }
    if (heard.aborted) this.#wentSilent = false;
    else socket.close();
  }

  /** The new socket takes the place of the old one, unless that is `heard` first. */
  async #connect(stop: AbortSignal, heard?: AbortSignal): Promise<void> {
    const [previous, drops] = [this.#socket, this.#drops];
    const [ended, began] = [this.#ended.signal, performance.now()];
    const socket = await Socket.open(
      this.#events.visit?.() ?? this.#url,
      AbortSignal.any([stop, ended]),
      this.#events.onMessage,
    );
    const outdated = this.#socket !== previous || this.#drops !== drops;
    if (heard?.aborted || ended.aborted || outdated) socket.close();
    socket.closed.throwIfAborted();
    if (this.#wentSilent) this.#drained = dropIdleConnections();
    this.#wentSilent = false;
    this.#openingMs = performance.now() - began;
    this.#socket = socket;
    previous?.close();
    this.#events.onOpen();
    void this.#keepChecking(socket.closed);
  }

  /** Each timer is set from a pong, so a hidden tab does not count it as one of a chain, and slow it to a minute. */
  async #keepChecking(closed: AbortSignal): Promise<void> {
    for (await pause(PING_INTERVAL_MS, closed); !closed.aborted; await pause(PING_INTERVAL_MS, closed)) {
      await this.check();
    }
  }
}
