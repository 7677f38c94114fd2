import { borrowContext } from './audio-context.ts';

interface Note {
  hertz: number;
  /** Seconds into the cycle. */
  at: number;
  seconds: number;
}

const TONES = {
  /** A rising chime. */
  ring: {
    cycle: 2.6,
    gain: 0.2,
    fades: true,
    notes: [587, 740, 880, 740, 1175].map((hertz, i): Note => ({ hertz, at: i * 0.17, seconds: 0.8 })),
  },
  /** The ringing tone of most of Europe (ITU-T E.180). */
  ringback: { cycle: 4, gain: 0.06, fades: false, notes: [{ hertz: 425, at: 0, seconds: 1 }] },
  /** Two soft beeps, for a second call during the first. */
  waiting: {
    cycle: 5,
    gain: 0.05,
    fades: false,
    notes: [0, 0.4].map((at): Note => ({ hertz: 425, at, seconds: 0.2 })),
  },
};

export type Tone = keyof typeof TONES;

const RAMP_SECONDS = 0.015;

/** How long a browser that allows sound may take to start it. */
const START_MS = 1000;
const GESTURES = ['click', 'keydown'];

/** Reports whether autoplay rules would keep a ring silent, until the function that it returns is called. */
export function watchSound(onChange: (silenced: boolean) => void): () => void {
  const done = new AbortController();
  const timer = setTimeout(() => onChange(!navigator.userActivation.hasBeenActive), START_MS);
  const allow = () => {
    clearTimeout(timer);
    onChange(false);
  };
  const start = async () => {
    const { started, release } = borrowContext();
    await started;
    release();
    if (!done.signal.aborted) allow();
    done.abort();
  };
  const onGesture = () => {
    // Escape, and the keys that switch to another tab or window, allow no sound.
    if (!navigator.userActivation.hasBeenActive) return;
    allow();
    void start();
  };
  for (const type of GESTURES) addEventListener(type, onGesture, { signal: done.signal });
  void start();
  return () => {
    clearTimeout(timer);
    done.abort();
  };
}

/** Plays a tone until the function that it returns is called. It loops without timers, which hidden tabs delay. */
export function playTone(tone: Tone): () => void {
  const { cycle, gain, fades, notes } = TONES[tone];
  const { context, release } = borrowContext();
  const { sampleRate } = context;
  const buffer = context.createBuffer(1, cycle * sampleRate, sampleRate);
  const samples = buffer.getChannelData(0);
  for (const { hertz, at, seconds } of notes) {
    const start = Math.round(at * sampleRate);
    for (let i = 0; i < seconds * sampleRate; i++) {
      const t = i / sampleRate;
      const envelope =
        Math.min(1, t / RAMP_SECONDS, (seconds - t) / RAMP_SECONDS) * (fades ? Math.exp(-6 * t) : 1);
      samples[start + i] = (samples[start + i] ?? 0) + gain * envelope * Math.sin(2 * Math.PI * hertz * t);
    }
  }
  const source = new AudioBufferSourceNode(context, { buffer, loop: true });
  source.connect(context.destination);
  source.start();
  return () => {
    source.stop();
    source.disconnect();
    release();
  };
}
