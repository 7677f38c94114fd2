/** Runs in the real client's page before the client does. It imports no code, so it builds to a plain script. */
import type { Mark, Probe, RelayPorts } from '../page-api.ts';

/** -60 dB of full scale. Until speech comes, the decoder gives zeros. */
const AUDIBLE = 0.001;
const PATIENCE_MS = 30_000;
const SAMPLES_PER_MS = 48;

declare class MediaStreamTrackProcessor {
  constructor(init: { track: MediaStreamTrack });
  readable: ReadableStream<AudioData>;
}

const marks = new Map<Mark, number>();
const news = new EventTarget();
let relayPorts: RelayPorts | undefined;
let receiver: RTCRtpReceiver | undefined;

function mark(name: Mark): void {
  if (!marks.has(name)) marks.set(name, performance.timeOrigin + performance.now());
  news.dispatchEvent(new Event(name));
}

globalThis.WebSocket = class extends WebSocket {
  constructor(url: string | URL, protocols?: string | string[]) {
    mark('socket');
    super(url, protocols);
    this.addEventListener('message', ({ data }) => {
      if (/^SIP\/2\.0 200 .*^CSeq: \d+ REGISTER/ms.test(data)) mark('registered');
    });
  }

  override send(message: string | Uint8Array<ArrayBuffer>): void {
    if (typeof message === 'string' && message.startsWith('INVITE ')) mark('invite');
    super.send(message);
  }
};

function rerouted(configuration: RTCConfiguration = {}): RTCConfiguration {
  const ports = relayPorts;
  if (!ports) return configuration;
  const reroute = (url: string) =>
    url.replace(/:\d+(?=\?|$)/, `:${/^turns|tcp$/.test(url) ? ports.tcp : ports.udp}`);
  const iceServers = configuration.iceServers?.map((one) => ({
    ...one,
    urls: [one.urls].flat().map(reroute),
  }));
  return { ...configuration, iceServers };
}

globalThis.RTCPeerConnection = class extends RTCPeerConnection {
  constructor(configuration?: RTCConfiguration) {
    super(rerouted(configuration));
    this.addEventListener('track', (event) => {
      if (event.track.kind === 'audio') receiver = event.receiver;
    });
  }

  override setConfiguration(configuration?: RTCConfiguration): void {
    super.setConfiguration(rerouted(configuration));
  }
};

async function listen(track: MediaStreamTrack): Promise<void> {
  const reader = new MediaStreamTrackProcessor({ track }).readable.getReader();
  for (let audible = false; !audible; ) {
    const { value: audio } = await reader.read();
    if (!audio) return;
    const samples = new Float32Array(audio.numberOfFrames);
    audio.copyTo(samples, { planeIndex: 0, format: 'f32-planar' });
    audio.close();
    audible = samples.some((sample) => Math.abs(sample) > AUDIBLE);
  }
  mark('sound');
  await reader.cancel();
}

addEventListener(
  'loadstart',
  ({ target }) => {
    const stream = (target as HTMLMediaElement).srcObject as MediaStream | null;
    for (const track of stream?.getAudioTracks() ?? []) void listen(track);
  },
  { capture: true },
);

addEventListener('click', () => mark('call'), { capture: true });

/** Nobody has to find the button: it is pressed in the task that shows it. */
new MutationObserver(() => {
  if (marks.has('answer')) return;
  const button = [...document.querySelectorAll('button')].find(
    (each) => (each.ariaLabel ?? each.textContent).trim() === 'Answer',
  );
  if (!button) return;
  mark('answer');
  button.click();
}).observe(document, { childList: true, subtree: true });

const probe: Probe = {
  when: (name) =>
    new Promise((resolve, reject) => {
      const settle = () => marks.has(name) && resolve(marks.get(name) as number);
      news.addEventListener(name, settle, { once: true });
      setTimeout(reject, PATIENCE_MS, new Error(`The client never got as far as "${name}"`));
      settle();
    }),

  reset(ports) {
    marks.clear();
    relayPorts = ports;
  },

  async heard() {
    const reports = [...((await receiver?.getStats())?.values() ?? [])];
    // Chromium keeps its statistics for 50 ms, so they can be older than the first sound.
    const { totalSamplesReceived = 0, concealedSamples = 0 } =
      reports.find(({ type }) => type === 'inbound-rtp') ?? {};
    const concealed = concealedSamples / SAMPLES_PER_MS;
    return { played: totalSamplesReceived / SAMPLES_PER_MS - concealed, concealed };
  },
};

Object.assign(globalThis, { probe });
