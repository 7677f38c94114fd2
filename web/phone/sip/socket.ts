import { Failure } from '../../base/failure.ts';
import { channelsAt, isAtEntry } from '../../base/homes.ts';
import { abortable } from '../../base/waiting.ts';
import type { Visit } from '../home/visit.ts';
import { ChannelSocket } from './channel-socket.ts';
import { randomToken } from './random.ts';
import { VisitedSocket } from './visited-socket.ts';

/** RFC 7118 section 4.1. */
const SUBPROTOCOL = 'sip';
/** Offered beside it, and never selected. A balancer sends all sockets that offer it to the node that has this tab's calls. */
const TAB = `tab.${randomToken()}`;
/** RFC 5626 section 4.4.1. The pong is one CRLF. */
const PING = '\r\n\r\n';

function connect(to: string | Visit): WebSocket | VisitedSocket | ChannelSocket {
  const channels = typeof to === 'string' && channelsAt(to);
  if (channels) return new ChannelSocket(channels, TAB);
  // Any other socket would show the browser's address.
  if (isAtEntry()) throw new Failure('server_unreachable');
  if (typeof to !== 'string') return new VisitedSocket(to);
  return Object.assign(new WebSocket(to, [SUBPROTOCOL, TAB]), { binaryType: 'arraybuffer' });
}

/** One WebSocket. It never waits for a closing handshake, which a dead network would not answer. */
export class Socket {
  readonly #socket: WebSocket | VisitedSocket | ChannelSocket;
  readonly #closed = new AbortController();
  #heard = new AbortController();

  /** Rejects with a `Failure` if the server cannot be reached, or `stop` aborts first. */
  static async open(
    to: string | Visit,
    stop: AbortSignal,
    receive: (message: string) => void,
  ): Promise<Socket> {
    const socket = new Socket(to, receive);
    const opened = new Promise((resolve) => socket.#socket.addEventListener('open', resolve));
    await abortable(opened, AbortSignal.any([stop, socket.closed])).catch(() => socket.close());
    socket.closed.throwIfAborted();
    return socket;
  }

  private constructor(to: string | Visit, receive: (message: string) => void) {
    this.#socket = connect(to);
    const { signal } = this.#closed;
    this.#socket.addEventListener('close', () => this.close(), { signal });
    const onMessage = (event: Event) => {
      const { data } = event as MessageEvent<string | ArrayBuffer>;
      this.#heard.abort();
      const text = typeof data === 'string' ? data : new TextDecoder().decode(data);
      if (text.trim()) receive(text);
    };
    this.#socket.addEventListener('message', onMessage, { signal });
  }

  /** Aborts, with a `Failure`, when the socket closes for any reason. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  send(message: string): void {
    this.#socket.send(message);
  }

  /** The signal aborts when anything arrives. */
  ping(): AbortSignal {
    this.#heard = new AbortController();
    this.send(PING);
    return this.#heard.signal;
  }

  close(): void {
    this.#closed.abort(
      this.#socket instanceof VisitedSocket ? this.#socket.failure : new Failure('server_unreachable'),
    );
    this.#socket.close();
  }
}
