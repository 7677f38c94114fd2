import type { Rate } from '../../../shared/boat/index.ts';
import { atRate } from './sdp.ts';

/** The sections that the other side's descriptions gain on their way to the browser. */
export interface VideoSections {
  addTo(sdp: string): string;
  /** Called once they are set, and before they are answered. */
  onSet(): void;
}

/**
 * Sets a connection's descriptions, one change at a time, and through them the encoder's rate and the video.
 * Both change by a repeat of the last offer and answer, without the other side. (Firefox ignores `maxBitrate`
 * for audio.)
 */
export class Negotiation {
  readonly #connection: RTCPeerConnection;
  #queue: Promise<unknown> = Promise.resolve();
  /** Only a call with the frame layer has one. */
  #rate: Rate | undefined;
  #video: VideoSections | undefined;
  /** The connection has new servers, which make any offer a restart. */
  #expectsRestart = false;
  #remote: { type: 'offer' | 'answer'; sdp: string; rate?: Rate; video?: VideoSections } | undefined;

  constructor(connection: RTCPeerConnection) {
    this.#connection = connection;
  }

  get rate(): Rate | undefined {
    return this.#rate;
  }

  /** Sets the offer or answer that is due. False if an offer is still waiting for its answer. */
  describe(): Promise<boolean> {
    return this.#inTurn(async () => {
      if (this.#connection.signalingState === 'have-local-offer') return false;
      if (this.#connection.signalingState === 'have-remote-offer') await this.#takeAllocation();
      await this.#connection.setLocalDescription();
      await this.#catchUp();
      return true;
    });
  }

  expectRestart(ice: RTCConfiguration): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#connection.signalingState === 'stable') this.#configure(ice);
    });
  }

  /** Sets an offer that restarts ICE (RFC 8445 section 9). */
  restart(ice: RTCConfiguration): Promise<void> {
    return this.#inTurn(async () => {
      this.#configure(ice);
      await this.#connection.setLocalDescription(await this.#connection.createOffer({ iceRestart: true }));
      this.#expectsRestart = false;
    });
  }

  /** Takes back an offer that will get no answer. */
  withdraw(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#connection.signalingState !== 'have-local-offer') return;
      await this.#connection.setLocalDescription({ type: 'rollback' });
      await this.#catchUp();
    });
  }

  /** Takes the other side's offer or answer. `ice` is for the answer to an offer that restarts ICE. */
  accept(sdp: string, ice?: RTCConfiguration): Promise<void> {
    return this.#inTurn(async () => {
      if (ice) this.#configure(ice);
      await this.#setRemote(sdp);
      await this.#catchUp();
    });
  }

  /** While an offer is open, the rate changes with its answer. */
  setRate(rate: Rate): Promise<void> {
    this.#rate = rate;
    return this.#inTurn(() => this.#catchUp());
  }

  /** While an offer is open, the sections follow its answer. If the browser refuses them, the old ones stay. */
  setVideo(video: VideoSections): Promise<void> {
    return this.#inTurn(async () => {
      const [before, remote] = [this.#video, this.#remote];
      this.#video = video;
      try {
        await this.#catchUp();
      } catch (error) {
        [this.#video, this.#remote] = [before, remote];
        if (this.#connection.signalingState === 'have-remote-offer') {
          await this.#connection.setRemoteDescription({ type: 'rollback' });
        }
        throw error;
      }
    });
  }

  /** Chromium discards an early allocation when it sets an answer, but takes it for a provisional one. Firefox has neither. */
  async #takeAllocation(): Promise<void> {
    const connection = this.#connection;
    if (!connection.getConfiguration().iceCandidatePoolSize) return;
    const { sdp } = await connection.createAnswer();
    await connection.setLocalDescription({ type: 'pranswer', sdp }).catch(() => {});
  }

  #configure(ice: RTCConfiguration): void {
    this.#expectsRestart = true;
    this.#connection.setConfiguration({ ...this.#connection.getConfiguration(), ...ice });
  }

  async #catchUp(): Promise<void> {
    const [connection, remote] = [this.#connection, this.#remote];
    if (!remote || connection.signalingState !== 'stable') return;
    const sameVideo = remote.video === this.#video;
    if (sameVideo && remote.rate === this.#rate) return;
    // Video always comes as an offer, so that both browsers take its payload types and not their own.
    const offers = sameVideo && remote.type === 'answer' && !this.#expectsRestart;
    if (offers) await connection.setLocalDescription();
    await this.#setRemote(remote.sdp);
    if (!offers) await connection.setLocalDescription();
  }

  async #setRemote(sdp: string): Promise<void> {
    const type = this.#connection.signalingState === 'have-local-offer' ? 'answer' : 'offer';
    const rate = this.#rate;
    // An answer has the sections of its offer (RFC 3264 section 6).
    const video = type === 'offer' ? this.#video : this.#remote?.video;
    const whole = video ? video.addTo(sdp) : sdp;
    await this.#connection.setRemoteDescription({ type, sdp: rate ? atRate(whole, rate) : whole });
    this.#remote = { type, sdp, rate, video };
    video?.onSet();
  }

  #inTurn<T>(change: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(change);
    this.#queue = result.catch(() => {});
    return result;
  }
}
