/** 85 ms at 48 kHz: longer than the closure of a stop consonant. */
const SAMPLES = 4096;

/** In dB of full scale. Quieter than this is silence. */
export const SILENT_DB = -45;

export function decibelsOf(samples: Float32Array): number {
  const energy = samples.reduce((sum, sample) => sum + sample * sample, 0);
  return 10 * Math.log10(energy / samples.length);
}

/** Reports a track's level in dB of full scale, until the function that it returns is called. */
export function watchLevel(
  track: MediaStreamTrack,
  everyMs: number,
  onLevel: (db: number) => void,
): () => void {
  const context = new AudioContext();
  const analyser = new AnalyserNode(context, { fftSize: SAMPLES });
  const source = context.createMediaStreamSource(new MediaStream([track]));
  source.connect(analyser);
  const samples = new Float32Array(SAMPLES);
  const timer = setInterval(() => {
    analyser.getFloatTimeDomainData(samples);
    onLevel(decibelsOf(samples));
  }, everyMs);
  return () => {
    clearInterval(timer);
    source.disconnect();
    void context.close();
  };
}
