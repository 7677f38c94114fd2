export interface Take {
  milliseconds: number;
  sampleRate: number;
}

/**
 * Records what the page plays aloud; without a playing element, nothing. It runs in the page, by any driver's
 * `evaluate`, so it uses nothing from this module. MediaRecorder, unlike a worklet, needs no gap in the CSP.
 */
export async function recordPlayback({ milliseconds, sampleRate }: Take): Promise<string> {
  const stream = [...document.querySelectorAll<HTMLMediaElement>('audio, video')]
    .filter((element) => !element.paused && !element.muted && element.volume > 0)
    .map((element) => element.srcObject)
    .find((source): source is MediaStream => source instanceof MediaStream && source.active);
  if (!stream) return '[]';

  const recorder = new MediaRecorder(new MediaStream(stream.getAudioTracks()), {
    audioBitsPerSecond: 128_000,
  });
  const recording = await new Promise<Blob>((resolve) => {
    recorder.ondataavailable = ({ data }) => resolve(data);
    recorder.start();
    setTimeout(() => recorder.stop(), milliseconds);
  });
  if (recording.size === 0) return '[]';

  const audio = await new OfflineAudioContext(1, 1, sampleRate).decodeAudioData(
    await recording.arrayBuffer(),
  );
  // As JSON, because a driver takes seconds to carry this many numbers one by one.
  return JSON.stringify(Array.from(audio.getChannelData(0)));
}
