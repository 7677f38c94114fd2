import { Failure, type FailureCode } from '../../failure.ts';

const CONSTRAINTS = {
  channelCount: 1,
  echoCancellation: true,
  noiseSuppression: true,
  autoGainControl: true,
};

const FAILURES: Record<string, FailureCode> = {
  NotAllowedError: 'microphone_refused',
  SecurityError: 'microphone_refused',
  NotFoundError: 'microphone_missing',
  OverconstrainedError: 'microphone_missing',
};

/** The microphone for the length of one call. It is released when `ended` aborts, even if it opens later. */
export class Microphone {
  readonly #ended: AbortSignal;
  #track: MediaStreamTrack;

  static async open(ended: AbortSignal): Promise<Microphone> {
    return new Microphone(await capture(ended), ended);
  }

  private constructor(track: MediaStreamTrack, ended: AbortSignal) {
    this.#track = track;
    this.#ended = ended;
  }

  get track(): MediaStreamTrack {
    return this.#track;
  }

  /** Silence keeps flowing, so the network cannot tell that the person is muted. */
  mute(muted: boolean): void {
    this.#track.enabled = !muted;
  }

  /** Moves to the device that is now the default, after a headset was unplugged. */
  async reopen(): Promise<void> {
    const track = await capture(this.#ended);
    track.enabled = this.#track.enabled;
    this.#track = track;
  }
}

async function capture(ended: AbortSignal): Promise<MediaStreamTrack> {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: CONSTRAINTS }).catch((cause: Error) => {
    throw new Failure(FAILURES[cause.name] ?? 'microphone_busy', { cause });
  });
  const [track] = stream.getAudioTracks();
  if (!track) throw new Failure('microphone_missing');
  if (ended.aborted) track.stop();
  ended.throwIfAborted();
  ended.addEventListener('abort', () => track.stop());
  return track;
}
