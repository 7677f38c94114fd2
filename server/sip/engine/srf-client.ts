/**
 * drachtio-srf's control connection, with the gaps filled that a long-running server meets. Only this folder
 * uses the library's private parts. This file's test fails if a new version of the library changes any of them.
 */
import type { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import Srf from 'drachtio-srf';
import type { Edge } from '../edge/index.ts';
import type { Engine } from '../protocol/engine.ts';
import { MemoryAgent, type SrfApp } from './memory-agent.ts';

/** The shortest interval that the library allows. It sends pings, but does not notice when they go unanswered. */
export const PING_MS = 5000;
/** Silence is counted in pings, so that a pause of this process is not mistaken for one of the engine. */
export const MAX_SILENCE_MS = 15_000;

interface Internals {
  app: {
    client: { wp: EventEmitter & { mapTimerPing: Map<Socket, unknown>; startPinging(socket: Socket): void } };
  };
  _dialogs: Map<string, unknown>;
}

type Options = Parameters<MemoryAgent['request']>[0];
type Callback = Parameters<MemoryAgent['request']>[1];

export interface SrfEvents {
  /** Both lists name the engine's listeners. Behind NAT, only `local` has the addresses that they are bound to. */
  onConnect(listeners: string, local: string | undefined): void;
  onRefused(): void;
  onUnreachable(): void;
  onClose(): void;
}

export class SrfClient {
  readonly #srf = new Srf();
  readonly engine = this.#srf as unknown as Engine;
  /** The library reads this before each attempt to reconnect. */
  readonly #reconnect = { retryMaxDelay: 2000, maxAttempts: 0 };
  #socket: Socket | undefined;
  #agent: MemoryAgent | undefined;
  #closed = false;

  /** Runs on an edge in this process, with the handlers that are in place. */
  attach({ core, onBug }: Edge): void {
    const { app } = this.#srf as unknown as { app: SrfApp };
    const agent = new MemoryAgent(core, app, onBug);
    this.#agent = agent;
    // `createUAC` passes its URI among the options, and `request` before them.
    const request = (...all: [Options, Callback] | [string, Options, Callback]) =>
      all.length === 2 ? agent.request(...all) : agent.request({ ...all[1], uri: all[0] }, all[2]);
    Object.assign(app, { client: agent, request });
  }

  /** Connects, and reconnects whenever the connection is lost. */
  connect(address: { host: string; port: number; secret: string }, events: SrfEvents): void {
    // The library reads an environment variable for every header name that it parses. Reading the real environment
    // is a slow call into C++, so the process gets a plain copy.
    process.env = { ...process.env };
    const { app, _dialogs: dialogs } = this.#srf as unknown as Internals;
    this.#srf.on('connect', (error: Error | null, listeners: string, _version?: string, local?: string) => {
      if (error) return events.onRefused();
      if (!this.#socket?.writable) return;
      // The library does not ping an engine whose version it cannot read, such as one built without git tags.
      if (!app.client.wp.mapTimerPing.has(this.#socket)) app.client.wp.startPinging(this.#socket);
      events.onConnect(listeners, local);
    });
    this.#srf.on('error', events.onUnreachable).addListener('close', events.onUnreachable);
    const options = { ...address, reconnect: this.#reconnect, enablePing: true, pingInterval: PING_MS };
    this.#srf.connect(options as Srf.SrfConfig);
    app.client.wp.on('connect', (socket: Socket) => {
      // An attempt may have been under way when `close` was called.
      if (this.#closed) return socket.destroy();
      this.#socket = socket.once('close', () => {
        events.onClose();
        // The library would keep a dialog for ever if its BYE was still unanswered.
        dialogs.clear();
      });
      closeWhenSilent(socket);
      batchWrites(socket);
    });
  }

  close(): void {
    this.#closed = true;
    this.#agent?.close();
    this.#reconnect.maxAttempts = 1;
    // The library's `disconnect` throws when there is no socket, and waits for ever for an engine that hangs.
    this.#socket?.destroySoon();
  }
}

function closeWhenSilent(socket: Socket): void {
  let silentMs = 0;
  const watch = setInterval(() => {
    if (silentMs >= MAX_SILENCE_MS) socket.destroy();
    silentMs += PING_MS;
  }, PING_MS);
  socket.once('close', () => clearInterval(watch));
  socket.prependListener('data', () => {
    silentMs = 0;
  });
}

/** The library writes each frame separately. With this, all the frames that one read causes leave in one system call. */
function batchWrites(socket: Socket): void {
  // The library sets this on its first socket only.
  socket.setNoDelay();
  socket.prependListener('data', () => {
    socket.cork();
    setImmediate(() => socket.uncork());
  });
}
