import { borrowContext } from './audio-context.ts';

/** A call, as the mixer sees it. */
export interface Mixable {
  /** It is silent in mute and hold. */
  readonly microphone: MediaStreamTrack | undefined;
  /** Missing on hold. Chromium gives its sound to WebAudio only while an element plays it. */
  readonly remote: MediaStream | undefined;
  sendSound(track: MediaStreamTrack | undefined): void;
}

/**
 * Sends each call the microphone and what all the other calls say. A call gets none of its own sound back. The mix
 * takes the microphone's place at the sender, so its frames are encrypted like any others. Nothing is played here:
 * each call has an element of its own, which the browser's echo canceller knows of.
 */
export class Mixer {
  readonly #outputs = new Map<Mixable, MediaStreamAudioDestinationNode>();
  #sources: MediaStreamAudioSourceNode[] = [];
  #inputs: unknown[] = [];
  #borrowed: ReturnType<typeof borrowContext> | undefined;

  /** Call it again whenever a call's microphone or stream may have changed. Without calls, it frees all that it holds. */
  mix(calls: Mixable[]): void {
    const inputs = calls.flatMap((call) => [call, call.microphone, call.remote]);
    if (inputs.length === this.#inputs.length && inputs.every((one, at) => one === this.#inputs[at])) return;
    this.#inputs = inputs;

    for (const source of this.#sources.splice(0)) source.disconnect();
    for (const [call, output] of this.#outputs) {
      if (calls.includes(call)) continue;
      this.#outputs.delete(call);
      call.sendSound(undefined);
      for (const track of output.stream.getTracks()) track.stop();
    }
    if (calls.length === 0) {
      this.#borrowed?.release();
      this.#borrowed = undefined;
      return;
    }

    this.#borrowed ??= borrowContext();
    const { context } = this.#borrowed;
    for (const call of calls.filter((call) => !this.#outputs.has(call))) {
      const output = new MediaStreamAudioDestinationNode(context, { channelCount: 1 });
      this.#outputs.set(call, output);
      call.sendSound(output.stream.getAudioTracks()[0]);
    }
    for (const call of calls) {
      const listeners = calls.filter((other) => other !== call && other.remote);
      if (call.microphone) this.#connect(context, new MediaStream([call.microphone]), [call]);
      if (call.remote) this.#connect(context, call.remote, listeners);
    }
  }

  #connect(context: AudioContext, mediaStream: MediaStream, listeners: Mixable[]): void {
    const source = new MediaStreamAudioSourceNode(context, { mediaStream });
    this.#sources.push(source);
    for (const call of listeners) source.connect(this.#outputs.get(call) as AudioNode);
  }
}
