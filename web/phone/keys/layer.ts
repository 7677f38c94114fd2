import type { Bytes } from '../../../shared/bytes.ts';
import { type Agreement, openAnswer, sealAnswer } from '../../../shared/call-keys/answer.ts';
import { type ChannelMessage, decodeMessage, encodeMessage } from '../../../shared/call-keys/channel.ts';
import {
  checkDescription,
  fingerprintOf,
  readAttribute,
  withAttribute,
} from '../../../shared/call-keys/description.ts';
import type { KeyExchange } from '../../../shared/call-keys/exchange.ts';
import type { ReceivedHello, SentHello } from '../../../shared/call-keys/hello.ts';
import { Failure, failureOf } from '../../failure.ts';
import {
  FrameProtection,
  type FrameStatus,
  type PlayoutPolicy,
  type SetBitrate,
} from '../frames/protection.ts';

/** How long the exchange may take once there is a path. */
const EXCHANGE_MS = 15_000;

/** A callee has the hello. A caller makes it, once its DTLS fingerprint is known. */
export type Greeting = { received: ReceivedHello } | { seal(fingerprint: Bytes): Promise<SentHello> };

export interface LayerEvents {
  onKeyed(words: string[]): void;
  onFrames(status: FrameStatus): void;
  onFailure(failure: Failure): void;
}

/** One call's end-to-end layer: it checks every description, agrees on K0, and hands that to the frames. */
export class Layer {
  readonly #greeting: Greeting;
  readonly #events: LayerEvents;
  readonly #ended: AbortSignal;
  readonly #frames: FrameProtection;
  #sent: SentHello | undefined;
  #agreed: { role: Agreement['role']; fingerprint: Bytes; exchange: KeyExchange } | undefined;
  #keyed = false;
  #deadline: ReturnType<typeof setTimeout> | undefined;

  constructor(greeting: Greeting, policy: PlayoutPolicy, ended: AbortSignal, events: LayerEvents) {
    this.#greeting = greeting;
    this.#events = events;
    this.#ended = ended;
    this.#frames = new FrameProtection({
      policy,
      onStatus: (status) =>
        status.state === 'lost' ? events.onFailure(new Failure('keys_lost')) : events.onFrames(status),
    });
    ended.addEventListener('abort', () => {
      clearTimeout(this.#deadline);
      this.#frames.close();
    });
  }

  /** In the same task as `addTrack`. */
  attach(transceiver: RTCRtpTransceiver, channel: RTCDataChannel, setBitrate: SetBitrate): void {
    this.#frames.attach(transceiver, setBitrate);
    const send = (message?: ChannelMessage) => message && channel.send(encodeMessage(message));
    let queue = Promise.resolve();
    const inTurn = (step: () => Promise<unknown>) => {
      queue = queue.then(step).then(
        () => {},
        (error) => this.#events.onFailure(failureOf(error)),
      );
    };
    channel.addEventListener('open', () => inTurn(async () => send(this.#agreed?.exchange.first)));
    channel.addEventListener('message', ({ data }) => inTurn(() => this.#receive(data, send)));
  }

  /** Starts the time that the exchange has. */
  pathIsUp(): void {
    if (this.#keyed) return;
    this.#deadline ??= setTimeout(() => this.#events.onFailure(new Failure('keys_lost')), EXCHANGE_MS);
  }

  /** Adds the hello or the answer to this side's first description. */
  async outbound(sdp: string): Promise<string> {
    if (this.#agreed) return sdp;
    if ('seal' in this.#greeting) {
      this.#sent = await this.#greeting.seal(fingerprintOf(sdp));
      return withAttribute(sdp, 'sotto-hello', this.#sent.text);
    }
    const agreement = await sealAnswer(this.#greeting.received, fingerprintOf(sdp));
    await this.#agree(agreement);
    return withAttribute(sdp, 'sotto-answer', agreement.answer);
  }

  /** Throws unless the browser may see this description. DTLS then accepts only the sealed fingerprint. */
  async inbound(sdp: string): Promise<void> {
    if (this.#agreed) return checkDescription(sdp, this.#agreed.fingerprint);
    if ('received' in this.#greeting) return checkDescription(sdp, this.#greeting.received.fingerprint);
    const answer = readAttribute(sdp, 'sotto-answer');
    if (!this.#sent || answer === undefined) throw new Failure('layer_missing');
    const agreement = await openAnswer(this.#sent, answer);
    this.#sent = undefined;
    checkDescription(sdp, agreement.fingerprint);
    await this.#agree(agreement);
  }

  async #agree(agreement: Agreement): Promise<void> {
    // ML-KEM and the word list are loaded for the first call, not with the page.
    const { KeyExchange } = await import('../../../shared/call-keys/exchange.ts').catch((cause) => {
      throw new Failure('server_unreachable', { cause });
    });
    const { role, fingerprint } = agreement;
    this.#agreed = { role, fingerprint, exchange: new KeyExchange(agreement) };
  }

  async #receive(data: unknown, send: (message?: ChannelMessage) => void): Promise<void> {
    const message = decodeMessage(data);
    if (!message) return;
    if (!this.#agreed) throw new Failure('tampered');
    const step = await this.#agreed.exchange.receive(message);
    if (this.#ended.aborted) return;
    send(step.send);
    if (!step.done) return;
    this.#keyed = true;
    clearTimeout(this.#deadline);
    this.#frames.start(step.done.k0, this.#agreed.role);
    step.done.k0.fill(0);
    this.#events.onKeyed(step.done.words);
  }
}
