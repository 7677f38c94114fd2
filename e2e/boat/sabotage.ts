export interface Faults {
  /** Frames that are sent end where their audio does. */
  noPadding?: boolean;
  /** Frames are sent with their audio in the clear. The real frame follows, for a receiver with `playWire`. */
  noCipher?: boolean;
  /** The decoder gets the audio's bytes as they were on the wire, as it would from one who has no key. */
  playWire?: boolean;
  /** One in this many arriving frames is lost. */
  loseOneIn?: number;
}

/**
 * The product has no switch for any of this, so a test runs this in the frame worker, where it comes between the
 * browser's audio frames and their contents. It uses nothing from this module.
 */
export function sabotage({ noPadding, noCipher, playWire, loseOneIn }: Faults): void {
  const [AUDIO_AT, OVERHEAD, LENGTH] = [24, 40, 180];
  const frames: RTCEncodedAudioFrame & { real?: Required<PropertyDescriptor> } =
    RTCEncodedAudioFrame.prototype;
  frames.real ??= Object.getOwnPropertyDescriptor(frames, 'data') as Required<PropertyDescriptor>;
  const { get, set } = frames.real;
  const isSent = (frame: RTCEncodedAudioFrame) => frame.getMetadata().sequenceNumber === undefined;
  const encoded = new BroadcastChannel('encoded');
  let arrived = 0;
  Object.defineProperty(frames, 'data', {
    get() {
      const data: ArrayBuffer = get.call(this);
      if (isSent(this)) encoded.postMessage(data.byteLength);
      else if (loseOneIn && ++arrived % loseOneIn === 0) return new ArrayBuffer(data.byteLength);
      else if (playWire) return data.slice(-LENGTH);
      return data;
    },
    set(data: ArrayBuffer) {
      const before: ArrayBuffer = get.call(this);
      if (!isSent(this)) set.call(this, playWire ? before.slice(AUDIO_AT, AUDIO_AT + data.byteLength) : data);
      else if (noPadding) set.call(this, data.slice(0, OVERHEAD + before.byteLength));
      else if (!noCipher) set.call(this, data);
      else {
        const wire = Uint8Array.of(...new Uint8Array(data), ...new Uint8Array(data));
        wire.set(new Uint8Array(before), AUDIO_AT);
        set.call(this, wire.buffer);
      }
    },
  });
}

/** Runs in the page of a sabotaged worker, and gives the lengths of the Opus packets that it gets in the time to come. */
export function encodedLengths(milliseconds: number): Promise<number[]> {
  const [channel, lengths] = [new BroadcastChannel('encoded'), [] as number[]];
  channel.onmessage = ({ data }) => lengths.push(data);
  return new Promise((resolve) => setTimeout(resolve, milliseconds)).then(() => {
    channel.close();
    return lengths;
  });
}
