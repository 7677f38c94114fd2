/**
 * The constant rates, best first. `capacity` is the room for one 20 ms Opus frame. It exceeds the rate's
 * share, because Firefox lets frame sizes follow the speech even under `cbr=1`.
 */
export const RATES = [
  { bitrate: 32_000, capacity: 140 },
  { bitrate: 24_000, capacity: 108 },
  { bitrate: 16_000, capacity: 76 },
] as const;

type Rate = (typeof RATES)[number];

const DOWN_ABOVE_PERCENT = 10;
const UP_BELOW_PERCENT = 3;
const CALM_REPORTS = 2;
/** Time for the encoder to follow a step down, before frames shrink. */
const SETTLE_MS = 500;

/** Steps on the receiver's loss reports alone, so that the length of frames says nothing about speech. */
export class Ladder {
  private rate: Rate = RATES[0];
  private settling = { capacity: 0, until: 0 };
  private calmReports = 0;

  get bitrate(): number {
    return this.rate.bitrate;
  }

  capacityAt(time: number): number {
    return Math.max(this.rate.capacity, time < this.settling.until ? this.settling.capacity : 0);
  }

  report(time: number, lostPercent: number): void {
    this.calmReports = lostPercent < UP_BELOW_PERCENT ? this.calmReports + 1 : 0;
    if (lostPercent > DOWN_ABOVE_PERCENT) this.move(time, 1);
    else if (this.calmReports >= CALM_REPORTS) this.move(time, -1);
  }

  private move(time: number, by: number): void {
    this.settling = { capacity: this.rate.capacity, until: time + SETTLE_MS };
    this.rate = RATES[RATES.indexOf(this.rate) + by] ?? this.rate;
    this.calmReports = 0;
  }
}
