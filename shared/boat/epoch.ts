import { type Bytes, utf8 } from '../base/bytes.ts';
import { hkdf } from './kdf.ts';
import { deriveFrameKey, type FrameKey } from './sframe.ts';

/** No key protects more than this. What remains of a key's life is the time that its last frame may take. */
const STEP_MS = 500;

/** A key ID is four bytes: the track, two for the epoch, and the step. No track is 0, so none is shorter. */
export const TRACKS = { audio: 1, video: 2, screen: 3 } as const;
export type Track = keyof typeof TRACKS;
const EPOCHS = 2 ** 16;
const STEPS = 2 ** 8;
/** Longer than a paused call waits. It bounds the work that the other side can cause with an early origin. */
const MAX_STEPS = 2 ** 11;

/** Another version shares no key with this one. */
const VERSION = utf8('sotto boat 1');

/** Every secret of BoAT comes from another by this function. */
export const derive = (secret: Bytes, label: string): Bytes => hkdf(secret, VERSION, utf8(label), 32);

interface Step {
  secret: Bytes;
  keys: Partial<Record<Track, FrameKey>>;
}

function eraseStep({ secret, keys }: Step): void {
  secret.fill(0);
  for (const { key } of Object.values(keys)) key.fill(0);
}

/** The keys between two handshakes: one for each track and each step, along a hash chain. */
export class Epoch {
  readonly number: number;
  /** When step 0 begins, on the call's clock. Both sides know it, so both can erase on time unprompted. */
  readonly origin: number;
  private firstStep = 0;
  private readonly steps: Step[];

  constructor(number: number, origin: number, secret: Bytes) {
    this.number = number;
    this.origin = origin;
    this.steps = [{ secret, keys: {} }];
  }

  stepAt(time: number): number {
    return Math.floor((time - this.origin) / STEP_MS);
  }

  startOf(step: number): number {
    return this.origin + step * STEP_MS;
  }

  /** The step that a key ID names, if it names this epoch and track. It has the step's low byte, so the nearest counts. */
  stepOf(kid: number, track: Track): number | undefined {
    const low = kid % STEPS;
    const step = low + STEPS * Math.max(0, Math.round((this.firstStep - low) / STEPS));
    return kid === this.keyId(track, step) ? step : undefined;
  }

  /** Nothing, if the step has been erased. */
  key(track: Track, step: number): FrameKey | undefined {
    const link = this.link(step);
    if (link && !link.keys[track]) {
      const baseKey = derive(link.secret, track);
      link.keys[track] = deriveFrameKey(baseKey, this.keyId(track, step));
      baseKey.fill(0);
    }
    return link?.keys[track];
  }

  eraseBefore(step: number): void {
    if (step <= this.firstStep) return;
    this.link(step);
    this.steps.splice(0, step - this.firstStep).forEach(eraseStep);
    this.firstStep = step;
  }

  erase(): void {
    this.steps.splice(0).forEach(eraseStep);
  }

  private link(step: number) {
    if (step >= MAX_STEPS) return undefined;
    for (let last = this.steps.at(-1); last && this.firstStep + this.steps.length <= step; ) {
      last = { secret: derive(last.secret, 'step'), keys: {} };
      this.steps.push(last);
    }
    return this.steps[step - this.firstStep];
  }

  private keyId(track: Track, step: number): number {
    return (TRACKS[track] * EPOCHS + (this.number % EPOCHS)) * STEPS + (step % STEPS);
  }
}
