/** The browser's Opus, set as in a call, through WebCodecs: WebRTC does not say how long its own takes. */
import { RATES } from '../../../shared/boat/index.ts';
import { FRAME_MS } from '../cost-page-api.ts';

const FORMAT = { sampleRate: 48_000, numberOfChannels: 1 };
/** The type declarations lack `application` and `signal`. */
const VOICE = { application: 'voip', signal: 'voice', useinbandfec: true, frameDuration: 1000 * FRAME_MS };

const speech = fetch('/speech.wav')
  .then((response) => response.arrayBuffer())
  .then((file) => new OfflineAudioContext(1, 1, FORMAT.sampleRate).decodeAudioData(file));

/** The recording, repeated for as long as is asked. */
export async function speak(seconds: number): Promise<AudioData> {
  const recording = (await speech).getChannelData(0);
  const data = new Float32Array(seconds * FORMAT.sampleRate).map(
    (_, at) => recording[at % recording.length] ?? 0,
  );
  return new AudioData({ ...FORMAT, format: 'f32', numberOfFrames: data.length, timestamp: 0, data });
}

/** `flush` rejects with the same error. */
const error = () => {};

export async function encode(audio: AudioData): Promise<EncodedAudioChunk[]> {
  const frames: EncodedAudioChunk[] = [];
  const encoder = new AudioEncoder({ output: (frame) => frames.push(frame), error });
  encoder.configure({
    ...FORMAT,
    codec: 'opus',
    bitrate: RATES[0].bitrate,
    opus: VOICE,
  });
  encoder.encode(audio);
  await encoder.flush();
  encoder.close();
  audio.close();
  return frames;
}

export async function decode(frames: EncodedAudioChunk[]): Promise<void> {
  const decoder = new AudioDecoder({ output: (audio) => audio.close(), error });
  decoder.configure({ ...FORMAT, codec: 'opus' });
  for (const frame of frames) decoder.decode(frame);
  await decoder.flush();
  decoder.close();
}
