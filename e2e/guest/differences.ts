/** Makes Chromium behave as other browsers do. These run in a page or worker, and so use nothing from this module. */

declare global {
  interface Window {
    /** As a locked screen or a telephone call does. */
    takeMicrophone(taken: boolean): Promise<void>;
    wakeLocks: number;
  }
}

/** Chromium before version 133, as in Samsung Internet 28. */
export function oldAndroid(): void {
  Reflect.deleteProperty(globalThis, 'RTCRtpScriptTransform');
  const { subtle } = crypto;
  for (const method of subtle ? (['generateKey', 'importKey'] as const) : []) {
    const own = subtle[method].bind(subtle) as (...args: unknown[]) => never;
    (subtle as unknown as Record<string, unknown>)[method] = (...args: unknown[]) =>
      args.some((arg) => /25519$/.test(String((arg as Algorithm)?.name ?? (typeof arg === 'string' && arg))))
        ? Promise.reject(new DOMException('Unrecognized name', 'NotSupportedError'))
        : own(...args);
  }
}

export function iPhone(): void {
  Reflect.deleteProperty(RTCRtpReceiver.prototype, 'jitterBufferTarget');
  HTMLMediaElement.prototype.setSinkId = () =>
    Promise.reject(new DOMException('A user gesture is required', 'NotAllowedError'));
  window.RTCPeerConnection = class extends RTCPeerConnection {
    constructor(configuration?: RTCConfiguration) {
      if (JSON.stringify(configuration?.iceServers).includes('?'))
        throw new DOMException('Invalid TURN URL query string', 'SyntaxError');
      super(configuration);
    }
  };
  const { mediaDevices, wakeLock } = navigator;
  if (!mediaDevices) return;

  // It has no alias for the default microphone, and a second microphone ends the first.
  const list = mediaDevices.enumerateDevices.bind(mediaDevices);
  mediaDevices.enumerateDevices = async () =>
    (await list()).filter(({ kind, deviceId }) => kind !== 'audioinput' || deviceId !== 'default');
  const open = mediaDevices.getUserMedia.bind(mediaDevices);
  const live = () =>
    window.captured.filter(({ kind, readyState }) => kind === 'audio' && readyState === 'live');
  mediaDevices.getUserMedia = (wanted) => {
    for (const track of wanted?.audio ? live() : []) {
      track.stop();
      track.dispatchEvent(new Event('ended'));
    }
    return open(wanted);
  };

  window.takeMicrophone = async (taken) => {
    const [track] = live() as [MediaStreamTrack];
    await window.connections
      .at(-1)
      ?.getSenders()[0]
      ?.replaceTrack(taken ? null : track);
    Object.defineProperty(track, 'muted', { value: taken, configurable: true });
    track.dispatchEvent(new Event(taken ? 'mute' : 'unmute'));
  };

  window.wakeLocks = 0;
  wakeLock.request = async () => {
    window.wakeLocks++;
    return { release: async () => void window.wakeLocks-- } as WakeLockSentinel;
  };
}
