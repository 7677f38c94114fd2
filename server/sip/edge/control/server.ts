import { createServer, type Socket } from 'node:net';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { Timer, type Timers } from '../base/timers.ts';
import { Listener } from '../transport/listener.ts';
import { encodeFrame, FrameDecoder, FrameError } from './frames.ts';
import { type Link, Session, type SessionOptions } from './session.ts';

/** Gathers the frames of one turn of the event loop into one write. */
class SocketLink implements Link {
  readonly #socket: Socket;
  #batch = '';

  constructor(socket: Socket) {
    this.#socket = socket;
  }

  get congested(): boolean {
    return this.#socket.writableLength > EDGE_LIMITS.controlCongestionBytes;
  }

  send(payload: string): void {
    if (!this.#batch) setImmediate(() => this.#flush());
    this.#batch += encodeFrame(payload);
  }

  end(): void {
    this.#flush();
    this.#socket.end();
  }

  #flush(): void {
    if (this.#socket.writableLength > EDGE_LIMITS.controlBacklogBytes) this.#socket.destroy();
    else if (this.#batch && this.#socket.writable) this.#socket.write(this.#batch);
    this.#batch = '';
  }
}

/** Accepts applications, on loopback only. */
export class ControlServer {
  readonly #options: SessionOptions & { port: number };
  readonly #timers: Timers;
  readonly #listener: Listener;
  readonly #sessions = new Set<Session>();

  constructor(options: SessionOptions & { port: number }, timers: Timers) {
    this.#options = options;
    this.#timers = timers;
    const server = createServer({ noDelay: true }, (socket) => this.#accept(socket));
    server.maxConnections = EDGE_LIMITS.controlConnections;
    this.#listener = new Listener(server, options.onBug);
  }

  listen(): Promise<number> {
    return this.#listener.listen('127.0.0.1', this.#options.port);
  }

  /** Ends every call before it returns, so that the BYEs leave before the SIP sockets close. */
  close(): Promise<void> {
    for (const session of this.#sessions) this.#drop(session);
    return this.#listener.close();
  }

  #accept(socket: Socket): void {
    const session = new Session(this.#options, new SocketLink(socket));
    const decoder = new FrameDecoder();
    const deadline = new Timer(this.#timers);
    this.#sessions.add(session);
    deadline.after(EDGE_LIMITS.authenticateMs, () => {
      if (!session.authenticated) socket.destroy();
    });
    socket.on('data', (chunk: Buffer) => {
      try {
        decoder.push(chunk, (payload) => session.receive(payload));
      } catch (error) {
        if (!(error instanceof FrameError)) this.#options.onBug(error);
        socket.destroy();
      }
    });
    socket.on('close', () => {
      deadline.clear();
      this.#drop(session);
    });
  }

  #drop(session: Session): void {
    this.#sessions.delete(session);
    try {
      session.close();
    } catch (error) {
      this.#options.onBug(error);
    }
  }
}
