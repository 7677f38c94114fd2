export interface Faults {
  /** Frames end where their audio does. */
  noPadding?: boolean;
  /** Frames pass the cipher unchanged. Both ends must agree on this. */
  noCipher?: boolean;
  /** The decoder gets the audio's bytes as they were on the wire, as it would from one who has no key. */
  playWire?: boolean;
  /** One in this many arriving frames is lost. */
  loseOneIn?: number;
}

declare global {
  /** The length of the audio in each frame that arrived since the last sabotage. */
  var audioLengths: number[];
}

/**
 * The product has no switch for any of this, so a test runs this in the frame worker, where it replaces
 * WebCrypto's cipher. It uses nothing from this module.
 */
export function sabotage({ noPadding, noCipher, playWire, loseOneIn }: Faults): void {
  const [AUDIO_AT, TAG_LENGTH] = [15, 16];
  const { encrypt, decrypt } = SubtleCrypto.prototype;
  const { subtle } = crypto;
  let arrived = 0;
  globalThis.audioLengths = [];
  subtle.encrypt = async (algorithm, key, data: Uint8Array<ArrayBuffer>) => {
    const plaintext = noPadding ? data.slice(0, AUDIO_AT + (data[AUDIO_AT - 1] ?? 0)) : data;
    if (noCipher) return Uint8Array.of(...plaintext, ...new Uint8Array(TAG_LENGTH)).buffer;
    return encrypt.call(subtle, algorithm, key, plaintext);
  };
  subtle.decrypt = async (algorithm, key, data: Uint8Array<ArrayBuffer>) => {
    if (loseOneIn && ++arrived % loseOneIn === 0) throw new Error('lost');
    if (noCipher && data.subarray(-TAG_LENGTH).some(Boolean)) throw new Error('still encrypted');
    const wire = data.slice(0, -TAG_LENGTH);
    const plaintext = noCipher ? wire : new Uint8Array(await decrypt.call(subtle, algorithm, key, data));
    if (playWire) plaintext.set(wire.subarray(AUDIO_AT), AUDIO_AT);
    audioLengths.push(plaintext[AUDIO_AT - 1] ?? 0);
    return plaintext.buffer;
  };
}
