/** The browser's end of a channel to its home, on a WebSocket to the entry. */

import type { PinnedHome } from '../api/entry.ts';
import { type Bytes, fromUtf8, utf8 } from '../base/bytes.ts';
import { ENTRY_LIMITS } from '../base/limits.ts';
import { beginHandshake } from './handshake.ts';
import { type Answer, decodeMessage, encodeMessage, type Question } from './messages.ts';
import type { Records } from './records.ts';

/** What a browser's WebSocket has in common with that of `ws`. It must not be open yet. */
export interface Wire {
  binaryType: string;
  send(bytes: Bytes): void;
  close(): void;
  addEventListener(type: 'open' | 'close' | 'error', listener: () => void): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
}

export class Channel {
  /** Resolves once the home has proved that it has the pinned key, with false if the channel closed first. */
  readonly opened: Promise<boolean>;
  onSip: (message: string) => void = () => {};
  readonly #wire: Wire;
  readonly #closed = new AbortController();
  readonly #asked = new Map<number, (answer: Answer | undefined) => void>();
  #records: Records | undefined;
  /** Messages from before the handshake's end. */
  readonly #unsent: Bytes[] = [];
  #lastId = 0;

  constructor(wire: Wire, home: PinnedHome) {
    this.#wire = wire;
    wire.binaryType = 'arraybuffer';
    for (const type of ['close', 'error'] as const) wire.addEventListener(type, () => this.close());
    const deadline = setTimeout(() => this.close(), ENTRY_LIMITS.handshakeMs);
    this.opened = new Promise<boolean>((resolve) => {
      this.closed.addEventListener('abort', () => resolve(false));
      this.#shakeHands(home).then(
        () => resolve(true),
        () => this.close(),
      );
    }).finally(() => clearTimeout(deadline));
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** How many requests wait for their answers. */
  get waiting(): number {
    return this.#asked.size;
  }

  /** Gives nothing if the channel closes first. */
  ask(question: Question, body?: Uint8Array): Promise<Answer | undefined> {
    if (this.closed.aborted) return Promise.resolve(undefined);
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      this.#asked.set(id, resolve);
      this.#send(encodeMessage({ kind: 'request', id, ...question }, body));
    });
  }

  sendSip(message: string): void {
    this.#send(encodeMessage({ kind: 'sip' }, utf8(message)));
  }

  /** Safe to repeat. */
  close(): void {
    if (this.closed.aborted) return;
    this.#closed.abort();
    this.#wire.close();
    for (const settle of this.#asked.values()) settle(undefined);
    this.#asked.clear();
  }

  async #shakeHands(home: PinnedHome): Promise<void> {
    const wire = this.#wire;
    const connected = new Promise<void>((resolve) => wire.addEventListener('open', () => resolve()));
    const answered = new Promise<Uint8Array>((resolve) =>
      wire.addEventListener('message', ({ data }) => {
        if (!(data instanceof ArrayBuffer)) this.close();
        else if (this.#records) this.#receive(this.#records, new Uint8Array(data));
        else resolve(new Uint8Array(data));
      }),
    );
    const [{ hello, finish }] = await Promise.all([beginHandshake(home), connected]);
    wire.send(hello);
    this.#records = await finish(await answered);
    for (const message of this.#unsent.splice(0)) this.#send(message);
  }

  #send(message: Bytes): void {
    if (this.closed.aborted) return;
    if (this.#records) for (const record of this.#records.seal(message)) this.#wire.send(record);
    else this.#unsent.push(message);
  }

  #receive(records: Records, record: Uint8Array): void {
    let message: ReturnType<typeof decodeMessage> | undefined;
    try {
      const whole = this.closed.aborted ? undefined : records.open(record);
      message = whole && decodeMessage(whole);
    } catch {
      this.close();
    }
    if (records.unfinished > ENTRY_LIMITS.responseBytes) this.close();
    if (message?.kind === 'sip') this.onSip(fromUtf8(message.body));
    if (message?.kind !== 'response') return;
    this.#asked.get(message.id)?.({ status: message.status, body: message.body });
    this.#asked.delete(message.id);
  }
}
