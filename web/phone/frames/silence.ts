const POLL_MS = 40;
/** 85 ms at 48 kHz: longer than the closure of a stop consonant. */
const SAMPLES = 4096;
/** -45 dB of full scale. */
const SILENT_RMS = 0.0056;

/** Tells when a track falls silent and when it sounds again, until `ended` aborts. */
export function watchSilence(
  track: MediaStreamTrack,
  ended: AbortSignal,
  onChange: (silent: boolean) => void,
): void {
  const context = new AudioContext();
  const analyser = new AnalyserNode(context, { fftSize: SAMPLES });
  const source = context.createMediaStreamSource(new MediaStream([track]));
  source.connect(analyser);
  const samples = new Float32Array(SAMPLES);
  let wasSilent = false;
  const timer = setInterval(() => {
    analyser.getFloatTimeDomainData(samples);
    const energy = samples.reduce((sum, sample) => sum + sample * sample, 0);
    const silent = Math.sqrt(energy / SAMPLES) < SILENT_RMS;
    if (silent !== wasSilent) onChange(silent);
    wasSilent = silent;
  }, POLL_MS);
  ended.addEventListener('abort', () => {
    clearInterval(timer);
    source.disconnect();
    void context.close();
  });
}
