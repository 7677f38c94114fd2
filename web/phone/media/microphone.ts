import { type Failure, failureOf } from '../../base/failure.ts';
import { capture } from './capture.ts';
import { devices, followChoice } from './devices.ts';

/** If the next microphone takes longer to open, the browser is asking the person, and the call must wait. */
const SLOW_MS = 2000;

export type SoundSource = Pick<Microphone, 'track' | 'feed' | 'mute' | 'substitute'>;

export interface MicrophoneEvents {
  /** The device has taken the microphone away, or has given it back. */
  onTaken(taken: boolean): void;
  /** It has a new track. */
  onChange(): void;
  /** The device is gone, and the default takes its place. That one may hear more than the person wants. */
  onUnplugged(): void;
  /** The chosen device would not open, and the old one is opened again. */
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
  #substitute: MediaStreamTrack | undefined;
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
    if (track.muted) events.onTaken(true);
    followChoice('microphone', ended, () => this.#followChoice());
  }

  get track(): MediaStreamTrack {
    return this.#track;
  }

  /** `sender` gets every later track. */
  feed(sender: RTCRtpSender): void {
    this.#sender = sender;
  }

  /** The sender gets `track` instead, whichever device is open, until this is called without one. */
  substitute(track: MediaStreamTrack | undefined): void {
    this.#substitute = track;
    if (this.#ended.aborted) return;
    this.#sender
      ?.replaceTrack(track ?? this.#track)
      .catch((error) => this.#events.onFailure(failureOf(error)));
  }

  /** Silence keeps flowing, so the sound's packets do not show that the person is muted. */
  mute(muted: boolean): void {
    this.#muted = muted;
    this.#track.enabled = !muted;
  }

  #watch(track: MediaStreamTrack): void {
    track.onmute = track.onunmute = () => this.#events.onTaken(track.muted);
    track.onended = () => {
      this.#events.onUnplugged();
      this.#inTurn(() => this.#open());
    };
  }

  #followChoice(): void {
    this.#inTurn(async () => {
      const old = this.#track;
      const { deviceId } = old.getSettings();
      // An iPhone records from one microphone at a time, and opening a second spoils both. Only a person changes it there.
      if (devices.state.chosen.microphone) old.stop();
      const slow = setTimeout(() => old.readyState === 'ended' && this.#events.onTaken(true), SLOW_MS);
      try {
        await this.#open().finally(() => clearTimeout(slow));
      } catch (error) {
        this.#events.onTrouble(failureOf(error));
        if (old.readyState === 'ended') await this.#open(deviceId);
      }
    });
  }

  async #open(deviceId?: string): Promise<void> {
    const [old, track] = [this.#track, await capture('microphone', this.#ended, deviceId)];
    this.#track = track;
    this.mute(this.#muted);
    this.#watch(track);
    old.stop();
    await this.#sender?.replaceTrack(this.#substitute ?? track);
    this.#events.onTaken(track.muted);
    this.#events.onChange();
  }

  #inTurn(change: () => Promise<void>): void {
    this.#queue = this.#queue.then(change).catch((error) => this.#events.onFailure(failureOf(error)));
  }
}
