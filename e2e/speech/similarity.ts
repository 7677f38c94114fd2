/**
 * How alike two pieces of speech are. Opus and the jitter buffer keep neither the waveform nor the delay, so
 * this compares log band energies, and lets each second of a recording find its own place in the original.
 */
export const SAMPLE_RATE = 16_000;

const FRAME = 400;
const HOP = 160;
const WINDOW = SAMPLE_RATE / HOP;
/** Band centres in Hz, evenly spaced in pitch over the range of speech. */
const BANDS = Array.from({ length: 16 }, (_, i) => 250 * (4000 / 250) ** (i / 15));
const Q = 6;
/** Energy 40 dB under a band's mean counts as silence, so that comfort noise does not matter. */
const FLOOR = 1e-4;

/** For each band, its log energy in each frame. */
type Spectrogram = number[][];

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** A second-order band-pass filter, of constant peak gain. */
function bandPass(samples: number[], centre: number): number[] {
  const omega = (2 * Math.PI * centre) / SAMPLE_RATE;
  const alpha = Math.sin(omega) / (2 * Q);
  const feedback = 2 * Math.cos(omega);
  let [x1, x2, y1, y2] = [0, 0, 0, 0];
  return samples.map((x) => {
    const y = (alpha * (x - x2) + feedback * y1 - (1 - alpha) * y2) / (1 + alpha);
    x2 = x1;
    x1 = x;
    y2 = y1;
    y1 = y;
    return y;
  });
}

function spectrogram(samples: number[]): Spectrogram {
  const length = Math.max(0, Math.floor((samples.length - FRAME) / HOP) + 1);
  const bands = BANDS.map((centre) => {
    const power = bandPass(samples, centre).map((sample) => sample * sample);
    const energies = Array.from({ length }, (_, frame) => sum(power.slice(frame * HOP, frame * HOP + FRAME)));
    const floor = (FLOOR * sum(energies)) / length + Number.MIN_VALUE;
    return energies.map((energy) => Math.log(energy + floor));
  });
  // Any speech rises and falls like any other. What was said shows in the balance between the bands.
  const loudness = Array.from({ length }, (_, frame) => sum(bands.map((band) => band[frame] ?? 0)));
  return bands.map((band) => band.map((energy, frame) => energy - (loudness[frame] ?? 0) / BANDS.length));
}

/** One second as a unit vector, without each band's mean, which is the gain and colour of the channel. */
function windowAt(bands: Spectrogram, start: number): number[] {
  const vector = bands.flatMap((band) => {
    const frames = band.slice(start, start + WINDOW);
    const mean = sum(frames) / WINDOW;
    return frames.map((energy) => energy - mean);
  });
  const norm = Math.sqrt(sum(vector.map((value) => value * value))) || 1;
  return vector.map((value) => value / norm);
}

const dot = (a: number[], b: number[]) => a.reduce((total, value, i) => total + value * (b[i] ?? 0), 0);

/**
 * Gives a scorer for recordings of `said`, played in a loop. A score is the mean, over a recording's whole
 * seconds, of each one's best correlation: near 1 for the same speech, and under 0.6 for any other sound.
 */
export function similarityTo(said: number[]): (heard: number[]) => number {
  const loop = spectrogram([...said, ...said.slice(0, SAMPLE_RATE + FRAME)]);
  const places = Array.from({ length: Math.floor(said.length / HOP) }, (_, start) => windowAt(loop, start));
  return (heard) => {
    const bands = spectrogram(heard);
    const seconds = Math.floor((bands[0]?.length ?? 0) / WINDOW);
    const scores = Array.from({ length: seconds }, (_, second) => {
      const window = windowAt(bands, second * WINDOW);
      return Math.max(...places.map((place) => dot(window, place)));
    });
    return sum(scores) / (seconds || 1);
  };
}
