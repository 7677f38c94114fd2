/** What an audio frame holds at one rate. All frames of a rate have one length, and come at one pace. */
export interface Rate {
  /** The encoder's. */
  bitrate: number;
  frameMs: number;
  /** The room for the Opus packet and its copies. */
  capacity: number;
  /** How many of the packets before it a frame repeats, as far as they fit. */
  copies: number;
  /** For pieces of handshakes. */
  slots: number;
  /** A report of more loss than this takes the next rate. */
  maxLostPercent: number;
}

/** The first two give frames of one length. More loss than the second is meant for is taken for congestion. */
const USUAL = [
  { bitrate: 32_000, frameMs: 20, capacity: 140, copies: 0, slots: 1, maxLostPercent: 4 },
  { bitrate: 18_000, frameMs: 20, capacity: 140, copies: 2, slots: 1, maxLostPercent: 15 },
  { bitrate: 14_000, frameMs: 20, capacity: 76, copies: 1, slots: 1, maxLostPercent: 100 },
] as const;

/** For a slow or metered line. A call that has come to these rates stays with them. */
export const LOW_DATA = [
  { bitrate: 15_000, frameMs: 60, capacity: 116, copies: 0, slots: 2, maxLostPercent: 6 },
  { bitrate: 7600, frameMs: 60, capacity: 116, copies: 1, slots: 2, maxLostPercent: 100 },
] as const;

/** A frame names its rate by the place in this list. */
export const RATES = [...USUAL, ...LOW_DATA] as const;

export const placeOf = (rate: Rate): number => (RATES as readonly Rate[]).indexOf(rate);

const isLowData = ({ frameMs }: Rate) => frameMs === LOW_DATA[0].frameMs;

const CALM_REPORTS = 3;
/** Time for the encoder to follow a step down, before frames shrink. */
const SETTLE_MS = 500;

/** Steps on the receiver's loss reports alone, so that the length of frames says nothing about speech. */
export class Ladder {
  rate: Rate;
  private settling = { capacity: 0, until: 0 };
  private calmReports = 0;

  constructor(lowData: boolean) {
    this.rate = lowData ? LOW_DATA[0] : USUAL[0];
  }

  capacityAt(time: number): number {
    return Math.max(this.rate.capacity, time < this.settling.until ? this.settling.capacity : 0);
  }

  report(time: number, lostPercent: number): void {
    const rates: readonly Rate[] = isLowData(this.rate) ? LOW_DATA : USUAL;
    const place = rates.indexOf(this.rate);
    const [better, worse] = [rates[place - 1], rates[place + 1]];
    const isCalm = better && lostPercent <= better.maxLostPercent / 2;
    this.calmReports = isCalm ? this.calmReports + 1 : 0;
    if (worse && lostPercent > this.rate.maxLostPercent) this.move(time, worse);
    else if (better && this.calmReports >= CALM_REPORTS) this.move(time, better);
  }

  /** The other side pays for what it receives too, so its low data is also this side's. */
  follow(time: number, theirs: Rate): void {
    if (isLowData(theirs) && !isLowData(this.rate)) this.move(time, LOW_DATA[0]);
  }

  private move(time: number, to: Rate): void {
    this.settling = { capacity: this.rate.capacity, until: time + SETTLE_MS };
    this.rate = to;
    this.calmReports = 0;
  }
}
