import type { Bytes } from '../../../shared/base/bytes.ts';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import type { Role } from '../../../shared/boat/index.ts';
import { encodeMessage } from '../../../shared/call-keys/channel.ts';
import { type InCallMessage, type InCallType, readInCall } from '../../../shared/call-keys/in-call.ts';
import { MessageChain } from '../../../shared/call-keys/message-chain.ts';
import { pause } from '../../base/waiting.ts';

/** How long a `bye` may keep the connection of an ended call open: time for one retransmission. */
export const CLOSING_MS = 2000;
/** A text waits behind this much of a file, at most. */
const UNSENT_CHUNK_BYTES = CLIENT_LIMITS.unsentBytes / 4;

/** A call's sealed messages, from K0 on. It sends only what the other side has said that it accepts. */
export class Messenger {
  readonly #channel: RTCDataChannel;
  readonly #out: MessageChain;
  readonly #in: MessageChain;
  #queue = Promise.resolve();
  #theirs: readonly string[] = [];
  #over = false;

  constructor(channel: RTCDataChannel, k0: Bytes, role: Role, accepts: readonly InCallType[]) {
    this.#channel = channel;
    this.#out = new MessageChain(k0, role);
    this.#in = new MessageChain(k0, role === 'caller' ? 'callee' : 'caller');
    this.#post({ type: 'accepts', types: [...accepts] });
  }

  /** False if the message will not be sent. */
  send(message: InCallMessage): boolean {
    const { readyState, bufferedAmount } = this.#channel;
    const usable = !this.#over && readyState === 'open' && bufferedAmount < CLIENT_LIMITS.unsentBytes;
    if (!usable || !this.#theirs.includes(message.type)) return false;
    this.#post(message);
    return true;
  }

  /** It is sealed already. False unless it was sent. */
  sendChunk(sealed: Bytes): boolean {
    const { readyState, bufferedAmount } = this.#channel;
    const usable = !this.#over && readyState === 'open' && bufferedAmount < UNSENT_CHUNK_BYTES;
    if (usable) this.#channel.send(sealed);
    return usable;
  }

  /** Takes one message at a time. Rejects unless it is the other side's next. */
  async open(sealed: string): Promise<InCallMessage | undefined> {
    if (this.#over) return undefined;
    const message = readInCall(await this.#in.open(sealed));
    if (message?.type === 'accepts') this.#theirs = message.types;
    else if (message?.type === 'bye') this.#erase();
    else if (message && message.type !== 'receipt') this.#confirm(message.type);
    return message;
  }

  /** Says `bye` unless the other side has. Resolves once the connection may be closed. */
  async close(): Promise<void> {
    if (this.#over) return;
    this.#post({ type: 'bye' });
    this.#erase();
    const closed = new AbortController();
    this.#channel.addEventListener('close', () => closed.abort());
    await this.#queue;
    if (this.#channel.readyState !== 'open') return;
    // The channel closes only after what was sent has arrived (RFC 8831 section 6.7).
    this.#channel.close();
    await pause(CLOSING_MS, closed.signal);
  }

  /** Every type gets a receipt, or a relay could tell a text from a hold by the packet that comes back. */
  #confirm(type: InCallType): void {
    if (!this.#over && this.#theirs.includes('receipt')) this.#post({ type: 'receipt', of: type });
  }

  #post(message: InCallMessage): void {
    const sealed = this.#out.seal(JSON.stringify(message));
    this.#queue = this.#queue.then(async () => {
      const data = await sealed;
      if (this.#channel.readyState === 'open') this.#channel.send(encodeMessage({ type: 'sealed', data }));
    });
  }

  #erase(): void {
    this.#over = true;
    this.#out.erase();
    this.#in.erase();
  }
}
