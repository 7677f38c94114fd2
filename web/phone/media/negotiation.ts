import { RATES } from '../../../shared/boat/index.ts';
import { atBitrate } from './sdp.ts';

/**
 * Sets a connection's descriptions, one change at a time, and through them the encoder's rate. Firefox ignores
 * `maxBitrate` for audio, so a new rate repeats the last offer and answer, without the other side.
 */
export class Negotiation {
  readonly #connection: RTCPeerConnection;
  #queue: Promise<unknown> = Promise.resolve();
  #bitrate: number = RATES[0].bitrate;
  #remote: { type: 'offer' | 'answer'; sdp: string; bitrate: number } | undefined;

  constructor(connection: RTCPeerConnection) {
    this.#connection = connection;
  }

  /** Sets the offer or answer that is due. False if an offer is still waiting for its answer. */
  describe(): Promise<boolean> {
    return this.#inTurn(async () => {
      if (this.#connection.signalingState === 'have-local-offer') return false;
      await this.#connection.setLocalDescription();
      await this.#followBitrate();
      return true;
    });
  }

  /** Takes the other side's offer or answer. */
  accept(sdp: string): Promise<void> {
    return this.#inTurn(() => this.#setRemote(sdp));
  }

  /** While an offer is open, the rate changes with its answer. */
  setBitrate(bitrate: number): Promise<void> {
    this.#bitrate = bitrate;
    return this.#inTurn(() => this.#followBitrate());
  }

  async #followBitrate(): Promise<void> {
    const [connection, remote] = [this.#connection, this.#remote];
    if (!remote || remote.bitrate === this.#bitrate || connection.signalingState !== 'stable') return;
    if (remote.type === 'answer') await connection.setLocalDescription();
    await this.#setRemote(remote.sdp);
    if (remote.type === 'offer') await connection.setLocalDescription();
  }

  async #setRemote(sdp: string): Promise<void> {
    const type = this.#connection.signalingState === 'have-local-offer' ? 'answer' : 'offer';
    const bitrate = this.#bitrate;
    await this.#connection.setRemoteDescription({ type, sdp: atBitrate(sdp, bitrate) });
    this.#remote = { type, sdp, bitrate };
  }

  #inTurn<T>(change: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(change);
    this.#queue = result.catch(() => {});
    return result;
  }
}
