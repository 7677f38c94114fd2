import { MESSAGE_LIMITS } from '../../../shared/base/limits.ts';
import type { VOICE_TYPES } from '../../../shared/messages/api.ts';
import { pause } from '../../base/waiting.ts';
import { capture } from '../../phone/media/capture.ts';
import { voiceType } from './voice-type.ts';

const BITS_PER_SECOND = 32_000;

export interface Recording {
  name: string;
  voice: (typeof VOICE_TYPES)[number];
  content: Blob;
}

/** Records until `stopped` aborts, the time is up, or the device takes the microphone away. */
export async function record(stopped: AbortSignal, onBegun: () => void): Promise<Recording> {
  const voice = voiceType() as Recording['voice'];
  const track = await capture('microphone', stopped);
  try {
    const recorder = new MediaRecorder(new MediaStream([track]), {
      mimeType: voice,
      audioBitsPerSecond: BITS_PER_SECOND,
    });
    const over = new AbortController();
    const parts: Blob[] = [];
    recorder.ondataavailable = ({ data }) => parts.push(data);
    const whole = new Promise((resolve) => recorder.addEventListener('stop', resolve));
    void whole.then(() => over.abort());
    recorder.start();
    onBegun();
    await pause(MESSAGE_LIMITS.voiceMs, stopped, over.signal);
    recorder.stop();
    await whole;
    return { name: `voice.${voice.split('/')[1]}`, voice, content: new Blob(parts, { type: voice }) };
  } finally {
    track.stop();
  }
}
