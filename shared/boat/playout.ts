/**
 * Which frames are played (Aldini, Roccetti and Gorrieri 2003, section 3.1 and table 3). A frame's transit is
 * its arrival less its timestamp. That includes the gap between two clocks, so only differences have meaning.
 */
export const PLAYOUT_POLICIES = ['boat', 'classic', 'browser'] as const;
export type PlayoutPolicy = (typeof PLAYOUT_POLICIES)[number];

const HISTORY_MS = 10_000;
/** Twice what an honest sender fills the history with. */
const MAX_SAMPLES = 1000;
const PERCENTILE = 0.97;
/** A frame later than this met a stall, and waiting for such frames would ruin a conversation (ITU-T G.114). */
const MAX_JITTER_MS = 400;
/** A frame that is this much later than the target met a stall too. The browser copes better with the others. */
const STALL_MS = 200;
/** Delay has risen for good when every frame has been slow for this long. */
const RISE_MS = 600;
const RISE_BY_MS = 60;

interface Window {
  /** The jitter buffer's target. */
  targetMs: number;
  /** The range of transit that is played. */
  earliest: number;
  latest: number;
  /** Takes the place of `latest` after a late frame, so that the browser gets nothing that waited in a stall. */
  latestAfterLate: number;
}

interface Sample {
  time: number;
  transit: number;
}

export class Playout {
  private readonly policy: PlayoutPolicy;
  private samples: Sample[] = [];
  private window: Window | undefined;
  private waiting: Window | undefined;
  private silent = false;
  private wasLate = false;

  constructor(policy: PlayoutPolicy) {
    this.policy = policy;
  }

  get windowMs(): number | undefined {
    return this.window?.targetMs;
  }

  /** Measures a frame, and tells whether it is to be played. Before the first install, all are. */
  admit(time: number, transit: number): boolean {
    if (this.policy === 'boat') {
      if (this.samples.push({ time, transit }) > MAX_SAMPLES) this.samples.shift();
      // On a path that has become slow the next install is seconds away, and nothing would play until then.
      if (this.isLate(transit) && sinceLastRise(this.samples) !== this.samples) this.measure(time);
    }
    this.wasLate = this.isLate(transit);
    return !this.wasLate && transit >= (this.window?.earliest ?? transit);
  }

  install(time: number, probeTransit: number, roundTripMs: number): void {
    if (this.policy === 'boat') {
      this.measure(time);
    } else if (this.policy === 'classic') {
      // Equation 1: a frame is played one round trip after it would have come at the probe's speed.
      const [earliest, latest] = [probeTransit - roundTripMs, probeTransit + roundTripMs];
      this.waiting = { targetMs: roundTripMs, earliest, latest, latestAfterLate: latest };
      if (this.silent || !this.window) this.window = this.waiting;
    }
  }

  /** Whether what is being played is silence, in which `classic` changes its window. */
  hear(silent: boolean): void {
    this.silent = silent;
    if (silent) this.window = this.waiting ?? this.window;
  }

  private isLate(transit: number): boolean {
    const { window } = this;
    return window !== undefined && transit > (this.wasLate ? window.latestAfterLate : window.latest);
  }

  private measure(time: number): void {
    this.samples = sinceLastRise(this.samples.filter((sample) => sample.time > time - HISTORY_MS));
    this.window = jitterWindow(this.samples);
  }
}

const fastestOf = (samples: Sample[]) => Math.min(...samples.map(({ transit }) => transit));

/** A stall ends in a burst whose last frame is fast again. After a change of route, none is. */
function sinceLastRise(samples: Sample[]): Sample[] {
  const slow = fastestOf(samples) + RISE_BY_MS;
  const run = samples.slice(samples.findLastIndex(({ transit }) => transit <= slow) + 1);
  const lasted = (run.at(-1)?.time ?? 0) - (run[0]?.time ?? 0);
  return lasted >= RISE_MS ? run : samples;
}

/** No frame is too early here: an early one only shows that the path has become faster. */
function jitterWindow(samples: Sample[]): Window {
  const fastest = fastestOf(samples);
  const jitter = samples
    .map(({ transit }) => transit - fastest)
    .filter((lateness) => lateness <= MAX_JITTER_MS)
    .sort((a, b) => a - b);
  const targetMs = jitter[Math.floor(PERCENTILE * jitter.length)] ?? 0;
  const due = fastest + targetMs;
  return { targetMs, earliest: -Infinity, latest: due + STALL_MS, latestAfterLate: due + RISE_BY_MS };
}
