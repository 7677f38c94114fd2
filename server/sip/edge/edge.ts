import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Flow } from './base/flow.ts';
import { InternalError } from './base/internal-error.ts';
import { Timers } from './base/timers.ts';
import { TIMER_RESOLUTION_MS } from './base/timing.ts';
import { ControlServer } from './control/server.ts';
import { Core } from './core/core.ts';
import type { OverloadGuard } from './load/overload-guard.ts';
import type { Environment } from './transport/environment.ts';
import { type SocketOptions, Sockets } from './transport/sockets.ts';
import type { Carry } from './transport/websocket.ts';

export interface EdgeOptions extends SocketOptions {
  /** For an application in another process, which must present the secret. On 127.0.0.1 only. 0 takes any port. */
  control?: { port: number; secret: string };
  /** Without one, only the fixed limits hold. */
  guard?: OverloadGuard;
  /** The edge's own bugs. The error never carries message text or a client's address. */
  onError(error: Error): void;
  /** drachtio's control protocol has no word for this. */
  onWebSocketClosed?: Environment['onWebSocketClosed'];
}

export interface Edge {
  readonly ports: { control: number | undefined; udp: number; tcp: number; tls: number };
  /** For an application in this process. */
  readonly core: Core;
  /** Reports a bug without the text of any message. */
  onBug(thrown: unknown): void;
  /**
   * Takes over an HTTP or HTTPS upgrade as SIP over WebSocket (RFC 7118). `source` is the client's address, if a
   * proxy stands between.
   */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer, source?: string): void;
  carry: Carry;
  /** Takes over a connection from another port as SIP over TLS. Its handshake has not begun. */
  adopt(socket: Socket): void;
  /** Closes the accepted connections that no transaction or dialog depends on. */
  shed(): void;
  /** For new connections, in both directions. */
  useCertificate(certificate: { key: string; cert: string }): void;
  stats(): { transactions: number; dialogs: number; connections: number };
  /** Ends every call and leaves no timer or socket. Safe to repeat. */
  close(): Promise<void>;
}

/** If a port is busy, closes what it has opened and rejects with Node's EADDRINUSE error. */
export async function startEdge(options: EdgeOptions): Promise<Edge> {
  const onBug = (thrown: unknown) => options.onError(new InternalError(thrown));
  const receive = (bytes: Buffer, flow: Flow) => {
    try {
      core.receive(bytes, flow);
    } catch (error) {
      onBug(error);
    }
  };
  const timers = new Timers(() => performance.now(), onBug);
  const { guard, onWebSocketClosed } = options;
  const sockets = new Sockets({ timers, guard, receive, onBug, onWebSocketClosed }, options);
  const core = new Core(sockets, timers, guard);
  const control =
    options.control && new ControlServer({ core, network: sockets, ...options.control, onBug }, timers);
  const ticker = setInterval(() => timers.run(), TIMER_RESOLUTION_MS);

  let closing: Promise<unknown> | undefined;
  const close = async () => {
    clearInterval(ticker);
    closing ??= Promise.all([control?.close(), sockets.close()]);
    await closing;
  };

  try {
    await sockets.listen();
    const { udp, tcp, tls } = sockets.ports;
    return {
      ports: { control: await control?.listen(), udp, tcp, tls },
      core,
      onBug,
      upgrade: sockets.upgrade,
      carry: sockets.carry,
      shed: () => sockets.shed(),
      adopt: (socket) => sockets.adopt(socket),
      useCertificate: (certificate) => sockets.useCertificate(certificate),
      stats: () =>
        closing
          ? { transactions: 0, dialogs: 0, connections: 0 }
          : { ...core.stats(), connections: sockets.connections },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
