import type { Bytes } from '../../../shared/base/bytes.ts';
import { CLIENT_LIMITS } from '../../../shared/base/limits.ts';
import { type Agreement, openAnswer, sealAnswer } from '../../../shared/call-keys/answer.ts';
import { type ChannelMessage, decodeMessage, encodeMessage } from '../../../shared/call-keys/channel.ts';
import {
  checkDescription,
  fingerprintOf,
  readAttribute,
  withAttribute,
} from '../../../shared/call-keys/description.ts';
import { KeyExchange } from '../../../shared/call-keys/exchange.ts';
import type { ReceivedHello, SentHello } from '../../../shared/call-keys/hello.ts';
import type { InCallMessage, InCallType } from '../../../shared/call-keys/in-call.ts';
import { Failure, failureOf } from '../../base/failure.ts';
import { type FrameChoices, FrameProtection, type FrameStatus, type SetRate } from '../frames/protection.ts';
import { Messenger } from './messenger.ts';

/** A callee has the hello. A caller makes it, once its DTLS fingerprint is known. */
export type HelloSource = { received: ReceivedHello } | { seal(fingerprint: Bytes): Promise<SentHello> };

export interface SessionEvents {
  onKeyed(words: string[], numbers: string[]): void;
  /** The types of in-call message that this side takes. */
  accepts: readonly InCallType[];
  onMessage(message: InCallMessage): void;
  /** The next message waits for it. */
  onChunk(sealed: Bytes): Promise<void>;
  onFrames(status: FrameStatus): void;
  onFailure(failure: Failure): void;
}

/** One call's end-to-end layer: it checks every description, agrees on K0, and hands that to frames and messages. */
export class EndToEndSession {
  readonly #hello: HelloSource;
  readonly #events: SessionEvents;
  readonly #ended: AbortSignal;
  readonly #frames: FrameProtection;
  #sent: SentHello | undefined;
  #agreed: { role: Agreement['role']; fingerprint: Bytes; exchange: KeyExchange } | undefined;
  #messenger: Messenger | undefined;
  #deadline: ReturnType<typeof setTimeout> | undefined;

  constructor(hello: HelloSource, choices: FrameChoices, ended: AbortSignal, events: SessionEvents) {
    this.#hello = hello;
    this.#events = events;
    this.#ended = ended;
    this.#frames = new FrameProtection({
      ...choices,
      onStatus: (status) =>
        status.state === 'lost' ? events.onFailure(new Failure('keys_lost')) : events.onFrames(status),
    });
    ended.addEventListener('abort', () => {
      clearTimeout(this.#deadline);
      this.#frames.close();
    });
  }

  /** In the same task as `addTrack`. */
  attach(transceiver: RTCRtpTransceiver, channel: RTCDataChannel, setRate: SetRate): void {
    this.#frames.attach(transceiver, setRate);
    let queue = Promise.resolve();
    let backlog = 0;
    const inTurn = (step: () => Promise<void>) => {
      if (this.#ended.aborted) return;
      if (++backlog > CLIENT_LIMITS.unreadMessages) return this.#events.onFailure(new Failure('tampered'));
      queue = queue
        .then(step)
        .catch((error) => this.#events.onFailure(failureOf(error)))
        .finally(() => backlog--);
    };
    channel.binaryType = 'arraybuffer';
    channel.addEventListener('open', () => inTurn(async () => post(channel, this.#agreed?.exchange.first)));
    channel.addEventListener('message', ({ data }) => inTurn(() => this.#receive(data, channel)));
  }

  protectVideo(transceiver: RTCRtpTransceiver, kind: 'camera' | 'screen'): void {
    this.#frames.cover(transceiver, kind === 'camera' ? 'video' : 'screen');
  }

  /** False if it will not be sent: before K0, or to a side that does not accept its type. */
  send(message: InCallMessage): boolean {
    return this.#messenger?.send(message) ?? false;
  }

  sendChunk(sealed: Bytes): boolean {
    return this.#messenger?.sendChunk(sealed) ?? false;
  }

  /** For a call that has ended. The connection must stay open until this resolves; nothing, if it need not. */
  sayBye(): Promise<void> | undefined {
    return this.#messenger?.close();
  }

  pause(paused: boolean): void {
    this.#frames.pause(paused);
  }

  /** Starts the time that the exchange has. */
  pathIsUp(): void {
    if (this.#messenger) return;
    this.#deadline ??= setTimeout(
      () => this.#events.onFailure(new Failure('keys_lost')),
      CLIENT_LIMITS.keyExchangeMs,
    );
  }

  /** Adds the hello or the answer to this side's first description. */
  async outbound(sdp: string): Promise<string> {
    if (this.#agreed) return sdp;
    if ('seal' in this.#hello) {
      this.#sent = await this.#hello.seal(fingerprintOf(sdp));
      return withAttribute(sdp, 'sotto-hello', this.#sent.text);
    }
    const agreement = await sealAnswer(this.#hello.received, fingerprintOf(sdp));
    this.#agree(agreement);
    return withAttribute(sdp, 'sotto-answer', agreement.answer);
  }

  /** Throws unless the browser may see this description. DTLS then accepts only the sealed fingerprint. */
  async inbound(sdp: string): Promise<void> {
    if (this.#agreed) return checkDescription(sdp, this.#agreed.fingerprint);
    if ('received' in this.#hello) return checkDescription(sdp, this.#hello.received.fingerprint);
    const answer = readAttribute(sdp, 'sotto-answer');
    if (!this.#sent || answer === undefined) throw new Failure('layer_missing');
    const agreement = await openAnswer(this.#sent, answer);
    this.#sent = undefined;
    checkDescription(sdp, agreement.fingerprint);
    this.#agree(agreement);
  }

  #agree(agreement: Agreement): void {
    const { role, fingerprint } = agreement;
    this.#agreed = { role, fingerprint, exchange: new KeyExchange(agreement) };
  }

  async #receive(data: unknown, channel: RTCDataChannel): Promise<void> {
    if (data instanceof ArrayBuffer && this.#messenger) return this.#events.onChunk(new Uint8Array(data));
    const message = decodeMessage(data);
    if (!message) return;
    if (!this.#agreed) throw new Failure('tampered');
    if (message.type === 'sealed' && this.#messenger) {
      const opened = await this.#messenger.open(message.data);
      if (opened && !this.#ended.aborted) this.#events.onMessage(opened);
      return;
    }
    const step = await this.#agreed.exchange.receive(message);
    if (this.#ended.aborted) return;
    post(channel, step.send);
    if (!step.done) return;
    const { k0, words, numbers } = step.done;
    clearTimeout(this.#deadline);
    this.#frames.start(k0, this.#agreed.role);
    this.#messenger = new Messenger(channel, k0, this.#agreed.role, this.#events.accepts);
    k0.fill(0);
    this.#events.onKeyed(words, numbers);
  }
}

function post(channel: RTCDataChannel, message: ChannelMessage | undefined): void {
  if (message) channel.send(encodeMessage(message));
}
