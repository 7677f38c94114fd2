import { type Failure, failureOf } from '../../base/failure.ts';
import { capture } from './capture.ts';
import { followChoice } from './devices.ts';

export interface MicrophoneEvents {
  /** It has a new track. */
  onChange(): void;
  /** The device is gone, and the default takes its place. That one may hear more than the person wants. */
  onUnplugged(): void;
  /** The chosen device would not open, and the old one goes on. */
  onTrouble(failure: Failure): void;
  /** No device is left. */
  onFailure(failure: Failure): void;
}

/** The microphone for the length of one call. It follows the person's choice of device. */
export class Microphone {
  readonly #ended: AbortSignal;
  readonly #events: MicrophoneEvents;
  #track: MediaStreamTrack;
  #sender: RTCRtpSender | undefined;
  #muted = false;
  #queue = Promise.resolve();

  static async open(ended: AbortSignal, events: MicrophoneEvents): Promise<Microphone> {
    return new Microphone(await capture('microphone', ended), ended, events);
  }

  private constructor(track: MediaStreamTrack, ended: AbortSignal, events: MicrophoneEvents) {
    this.#track = track;
    this.#ended = ended;
    this.#events = events;
    this.#watch(track);
    followChoice('microphone', ended, () => this.#reopen(events.onTrouble));
  }

  get track(): MediaStreamTrack {
    return this.#track;
  }

  /** `sender` gets every later track. */
  feed(sender: RTCRtpSender): void {
    this.#sender = sender;
  }

  /** Silence keeps flowing, so the network cannot tell that the person is muted. */
  mute(muted: boolean): void {
    this.#muted = muted;
    this.#track.enabled = !muted;
  }

  #watch(track: MediaStreamTrack): void {
    track.onended = () => {
      this.#events.onUnplugged();
      this.#reopen(this.#events.onFailure);
    };
  }

  #reopen(onError: (failure: Failure) => void): void {
    const replace = async () => {
      const [old, track] = [this.#track, await capture('microphone', this.#ended)];
      this.#track = track;
      this.mute(this.#muted);
      this.#watch(track);
      old.stop();
      await this.#sender?.replaceTrack(track);
      this.#events.onChange();
    };
    this.#queue = this.#queue.then(replace).catch((error) => onError(failureOf(error)));
  }
}
