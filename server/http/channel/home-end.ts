/** The home's end of one channel. Anything malformed or too large closes it, and is not logged. */
import type { WebSocket } from 'ws';
import type { Bytes } from '../../../shared/base/bytes.ts';
import { EDGE_LIMITS, ENTRY_LIMITS } from '../../../shared/base/limits.ts';
import { decodeMessage, encodeMessage, type Head, type Question } from '../../../shared/entry/messages.ts';
import type { Records } from '../../../shared/entry/records.ts';
import type { SipSocket } from '../../sip/edge/index.ts';
import { SipStream } from './sip-stream.ts';

export interface Response {
  status: number;
  body: Uint8Array;
}

const TOO_MANY: Response = { status: 429, body: Buffer.from('{"error":"too_many_requests"}') };

export interface ChannelParts {
  shakeHands(hello: Buffer): Promise<{ answer: Bytes; records: Records }>;
  /** Counts a request or a SIP message. False when it is one too many. */
  admits(): boolean;
  answer(question: Question, body: Bytes): Promise<Response>;
  /** Called with the first SIP message. */
  carrySip(socket: SipSocket): void;
  /** Is told how many bytes the channel now holds in memory. */
  holds(bytes: number): void;
}

export class HomeEnd {
  readonly #socket: WebSocket;
  readonly #parts: ChannelParts;
  #records: Records | 'awaited' | undefined;
  #sip: SipStream | undefined;
  /** Once there is SIP, the engine watches whether the browser is still there. */
  #silence: NodeJS.Timeout | undefined;
  #requests = 0;
  #requestBytes = 0;

  constructor(socket: WebSocket, parts: ChannelParts) {
    this.#socket = socket;
    this.#parts = parts;
    this.#closeAfter(ENTRY_LIMITS.handshakeMs);
    socket.on('error', this.#close);
    socket.on('ping', () => (parts.admits() ? this.#count() : this.#close()));
    socket.on('message', (bytes: Buffer) => {
      // What was read before the channel was closed still arrives.
      if (socket.readyState !== socket.OPEN) return;
      if (!this.#records) this.#shakeHands(bytes).catch(this.#close);
      else if (this.#records === 'awaited') this.#close();
      else this.#receive(this.#records, bytes);
    });
    socket.on('close', () => {
      clearTimeout(this.#silence);
      this.#count();
    });
  }

  readonly #close = (): void => this.#socket.terminate();

  #closeAfter(ms: number): void {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(this.#close, ms).unref();
  }

  async #shakeHands(hello: Buffer): Promise<void> {
    this.#records = 'awaited';
    const { answer, records } = await this.#parts.shakeHands(hello);
    this.#records = records;
    this.#socket.send(answer);
    this.#closeAfter(ENTRY_LIMITS.silenceMs);
  }

  #receive(records: Records, record: Buffer): void {
    let message: ReturnType<typeof decodeMessage> | undefined;
    try {
      const whole = records.open(record);
      message = whole && decodeMessage(whole);
    } catch {
      this.#close();
      return;
    }
    this.#silence?.refresh();
    if (records.unfinished > ENTRY_LIMITS.requestBytes || message?.kind === 'response') this.#close();
    else if (message?.kind === 'sip') this.#receiveSip(message.body);
    else if (message) this.#serve(message).catch(this.#close);
    this.#count();
  }

  #receiveSip(body: Bytes): void {
    if (!this.#sip) {
      clearTimeout(this.#silence);
      this.#silence = undefined;
      this.#sip = new SipStream(this.#socket, (text) => this.#send({ kind: 'sip' }, Buffer.from(text)));
      this.#parts.carrySip(this.#sip);
    }
    if (body.length > EDGE_LIMITS.bufferedBytes || !this.#parts.admits()) this.#close();
    else this.#sip.emit('message', Buffer.from(body));
  }

  async #serve({ id, body, ...question }: Question & { id: number; body: Bytes }): Promise<void> {
    // Answering each would cost as much as a flood sends.
    if (!this.#parts.admits()) return this.#close();
    let response = TOO_MANY;
    if (this.#requests < ENTRY_LIMITS.requestsAtOnce) {
      this.#requests++;
      this.#requestBytes += body.length;
      response = await this.#parts.answer(question, body);
      this.#requests--;
      this.#requestBytes -= body.length;
    }
    this.#send({ kind: 'response', id, status: response.status }, response.body);
  }

  #send(head: Head, body: Uint8Array): void {
    const [socket, records] = [this.#socket, this.#records as Records];
    if (socket.readyState !== socket.OPEN) return;
    for (const record of records.seal(encodeMessage(head, body))) socket.send(record, this.#count);
    this.#count();
  }

  readonly #count = (): void => {
    const socket = this.#socket;
    const unfinished = typeof this.#records === 'object' ? this.#records.unfinished : 0;
    const held =
      socket.readyState === socket.OPEN ? unfinished + this.#requestBytes + socket.bufferedAmount : 0;
    if (held > ENTRY_LIMITS.responseBytes) this.#close();
    else this.#parts.holds(held);
  };
}
