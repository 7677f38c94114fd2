declare global {
  interface Window {
    /** Whether the microphone hears the speech, or just a quiet room. */
    setSpeaking(speaking: boolean): void;
  }
}

/**
 * Makes a page's microphone say `samples` in a loop, in any browser. It runs in the page before the product
 * does, so it uses nothing from this module.
 */
export function speak({ samples, sampleRate }: { samples: number[]; sampleRate: number }): void {
  if (!navigator.mediaDevices) return;
  navigator.mediaDevices.getUserMedia = async () => {
    const context = new AudioContext();
    const microphone = new MediaStreamAudioDestinationNode(context, { channelCount: 1 });
    const loop = (sound: number[]) => {
      const buffer = new AudioBuffer({ length: sound.length, sampleRate });
      buffer.copyToChannel(Float32Array.from(sound), 0);
      const source = new AudioBufferSourceNode(context, { buffer, loop: true });
      const volume = new GainNode(context);
      source.connect(volume).connect(microphone);
      source.start();
      return volume.gain;
    };
    loop(samples.map(() => (Math.random() - 0.5) / 2000));
    const speech = loop(samples);
    window.setSpeaking = (speaking) => {
      speech.value = Number(speaking);
    };
    return microphone.stream;
  };
}
