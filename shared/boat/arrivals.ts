import { FIRST_COUNTER } from './sframe.ts';

/** Five seconds of frames: their keys are gone sooner. */
const REMEMBERED = 256;
/** A longer gap counts as this many lost frames. It is an outage, which no other rate would have prevented. */
const MAX_GAP = 4;

/** Which counters have come, against replays (RFC 9605 section 9.3) and for loss reports. */
export class Arrivals {
  private readonly seen = new Float64Array(REMEMBERED);
  private highest = FIRST_COUNTER - 1;
  private reportedUpTo: number | undefined;
  private sinceReport = 0;

  isNew(counter: number): boolean {
    return counter > this.highest - REMEMBERED && this.seen[counter % REMEMBERED] !== counter;
  }

  /** Notes an authentic frame, and tells whether it is the latest yet. */
  add(counter: number): boolean {
    this.seen[counter % REMEMBERED] = counter;
    this.reportedUpTo ??= counter - 1;
    if (this.highest >= FIRST_COUNTER) this.sinceReport += Math.max(0, counter - this.highest - 1 - MAX_GAP);
    this.sinceReport++;
    this.highest = Math.max(this.highest, counter);
    return counter === this.highest;
  }

  /** The loss since the last call; nothing if no frame has come. */
  takeLostPercent(): number | undefined {
    const expected = this.highest - (this.reportedUpTo ?? this.highest);
    if (expected === 0) return undefined;
    const lost = Math.max(0, expected - this.sinceReport);
    this.reportedUpTo = this.highest;
    this.sinceReport = 0;
    return Math.round((100 * lost) / expected);
  }
}
