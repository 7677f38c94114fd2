import { EventEmitter } from 'node:events';
import type { WebSocket } from 'ws';
import type { SipSocket } from '../../sip/edge/index.ts';

/** The SIP of a channel, which the engine takes for a WebSocket of its own. */
export class SipStream extends EventEmitter implements SipSocket {
  /** The channel limits what waits to be sent, since answers of the API wait there too. */
  readonly bufferedAmount = 0;
  readonly send: SipSocket['send'];
  readonly #socket: WebSocket;

  constructor(socket: WebSocket, send: SipSocket['send']) {
    super();
    this.send = send;
    this.#socket = socket;
    for (const event of ['ping', 'pong', 'close']) socket.on(event, () => this.emit(event));
  }

  get readyState(): SipSocket['readyState'] {
    return this.#socket.readyState;
  }

  ping(): void {
    this.#socket.ping();
  }

  pause(): void {
    this.#socket.pause();
  }

  resume(): void {
    this.#socket.resume();
  }

  terminate(): void {
    this.#socket.terminate();
  }
}
