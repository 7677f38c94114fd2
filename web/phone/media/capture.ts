/** Opens microphone, camera and screen. Each is released when `ended` aborts, even if it opens later. */
import { Failure } from '../../base/failure.ts';
import { devices } from './devices.ts';

const SPEECH = { channelCount: 1, echoCancellation: true, noiseSuppression: true, autoGainControl: true };
const FACE = { width: 960, height: 540, frameRate: 24 };
/** A key frame must arrive while its key lives, and a larger one would need a faster path. */
const SCREEN = { width: { max: 1920 }, height: { max: 1080 }, frameRate: { max: 15 } };

const REASONS: Record<string, 'refused' | 'missing'> = {
  NotAllowedError: 'refused',
  SecurityError: 'refused',
  NotFoundError: 'missing',
  OverconstrainedError: 'missing',
};

/** The device that the person chose. If they chose none, or it is gone, the system's default. */
export async function capture(
  kind: 'microphone' | 'camera',
  ended: AbortSignal,
  id = devices.idOf(kind),
): Promise<MediaStreamTrack> {
  // Some browsers within other apps offer no devices at all.
  if (!navigator.mediaDevices) throw new Failure(`${kind}_missing`);
  const device = id ? { deviceId: { exact: id } } : {};
  const wanted = kind === 'camera' ? { video: { ...FACE, ...device } } : { audio: { ...SPEECH, ...device } };
  let stream: MediaStream;
  try {
    stream = await navigator.mediaDevices.getUserMedia(wanted);
  } catch (cause) {
    const reason = REASONS[(cause as Error).name] ?? 'busy';
    if (!id || reason !== 'missing') throw new Failure(`${kind}_${reason}`, { cause });
    devices.choose(kind, undefined);
    return capture(kind, ended);
  }
  const [track] = kind === 'camera' ? stream.getVideoTracks() : stream.getAudioTracks();
  if (!track) throw new Failure(`${kind}_missing`);
  return until(ended, track);
}

let microphonePermission: Promise<PermissionStatus | undefined> | undefined;

/** Resolves if the browser says that it may open the microphone. It never does in a browser that cannot tell. */
export async function microphoneAllowed(): Promise<void> {
  microphonePermission ??= navigator.permissions?.query({ name: 'microphone' }).catch(() => undefined);
  if ((await microphonePermission)?.state !== 'granted') await new Promise(() => {});
}

export const canShareScreen = (): boolean => Boolean(navigator.mediaDevices?.getDisplayMedia);

/** Nothing if the person closes the browser's question. */
export async function captureScreen(ended: AbortSignal): Promise<MediaStreamTrack | undefined> {
  const stream = await navigator.mediaDevices.getDisplayMedia({ video: SCREEN }).catch((cause: Error) => {
    // Only Chromium's message tells the system's refusal from the person's. Firefox gives another name.
    if (cause.name !== 'NotAllowedError' || /system/i.test(cause.message))
      throw new Failure('screen_failed', { cause });
  });
  const track = stream?.getVideoTracks()[0];
  return track && until(ended, track);
}

/** Resolves when the person allows the camera after all. It never does in a browser that cannot tell. */
export async function cameraAllowed(ended: AbortSignal): Promise<void> {
  const status = await navigator.permissions.query({ name: 'camera' }).catch(() => undefined);
  return new Promise((resolve) =>
    status?.addEventListener('change', () => status.state !== 'denied' && resolve(), { signal: ended }),
  );
}

function until(ended: AbortSignal, track: MediaStreamTrack): MediaStreamTrack {
  if (ended.aborted) track.stop();
  ended.throwIfAborted();
  ended.addEventListener('abort', () => track.stop());
  return track;
}
