import type { Bytes } from '../base/bytes.ts';
import { Arrivals } from './arrivals.ts';
import { type Chain, newShare } from './chain.ts';
import type { Epoch } from './epoch.ts';
import type { Rate } from './ladder.ts';
import { decodePayload } from './payload.ts';
import { Playout, type PlayoutPolicy } from './playout.ts';
import { decodeHeader, openFrame } from './sframe.ts';
import { decodeInstall, encodeResponse, isRound, type Message, Outgoing } from './slot.ts';

/** A key is erased this long after its step began: two seconds, less an allowance for the clock's lag. */
export const KEY_LIFE_MS = 1750;
/** More than an honest sender begins within a key's life. */
const MAX_EPOCHS = 8;
const REPORT_INTERVAL_MS = 5000;
/** Nothing confirms a report. */
const REPORT_REPEATS = 5;

/** What an audio frame brought for the decoder. */
export interface Sound {
  counter: number;
  rate: Rate;
  /** Its own Opus packet, and then those of the frames before it, the latest first. One that was left out is empty. */
  packets: Bytes[];
}

export interface Opened {
  sentAt: number;
  sound: Sound;
  /** None, if a later frame has come first. */
  slots: Bytes[];
}

/** The receiving end of one direction: R in the paper's table 2. */
export class Receiver {
  readonly playout: Playout;
  private readonly chain: Chain;
  private readonly arrivals = new Arrivals();
  /** Oldest first. An epoch has ended when a later one is known to be in use. */
  private readonly epochs: { epoch: Epoch; endedAt: number }[];
  private round = 1;
  private probeTransit: number | undefined;
  private response: Outgoing | undefined;
  private ack: Outgoing | undefined;
  private lastReport: { at: number; number: number; outgoing?: Outgoing } = { at: 0, number: 0 };

  constructor(chain: Chain, epoch: Epoch, policy: PlayoutPolicy) {
    this.chain = chain;
    this.epochs = [{ epoch, endedAt: Infinity }];
    this.playout = new Playout(policy);
  }

  /** The epochs that still have keys. */
  get current(): Epoch[] {
    return this.epochs.map(({ epoch }) => epoch);
  }

  /** A response goes once for each probe, so that it times a round trip; an ack, until its epoch is in use. */
  reply(): Outgoing | undefined {
    return this.ack ?? (this.response?.repeats === 0 ? this.response : undefined);
  }

  report(time: number): Outgoing | undefined {
    if (time >= this.lastReport.at + REPORT_INTERVAL_MS) {
      const lost = this.arrivals.takeLostPercent();
      const number = this.lastReport.number + 1;
      const outgoing = lost === undefined ? undefined : new Outgoing('report', number, Uint8Array.of(lost));
      this.lastReport = { at: time, number, outgoing };
    }
    const { outgoing } = this.lastReport;
    return outgoing && outgoing.repeats < REPORT_REPEATS ? outgoing : undefined;
  }

  /** Nothing, for a frame that is forged, replayed or without a key. Such a frame changes nothing. */
  open(frame: Bytes): Opened | undefined {
    const header = decodeHeader(frame);
    if (!header || !this.arrivals.isNew(header.counter)) return undefined;
    for (const { epoch } of this.epochs) {
      const step = epoch.stepOf(header.kid, 'audio');
      if (step === undefined) continue;
      const key = epoch.key('audio', step);
      const plaintext = key && openFrame(key, frame);
      const payload = plaintext && decodePayload(plaintext);
      if (!payload) return undefined;
      const { rate, offset, slots, packets } = payload;
      const sentAt = epoch.startOf(step) + offset;
      this.noteInUse(epoch, sentAt);
      const isLatest = this.arrivals.add(header.counter);
      return { sentAt, sound: { counter: header.counter, rate, packets }, slots: isLatest ? slots : [] };
    }
    return undefined;
  }

  async receive(time: number, sentAt: number, message: Message): Promise<void> {
    if (!isRound(message, this.round)) return;
    if (message.kind === 'probe') {
      this.probeTransit ??= time - sentAt;
      this.response = new Outgoing('response', this.round, encodeResponse(sentAt));
    } else if (message.kind === 'install' && this.probeTransit !== undefined) {
      const { share, origin, roundTripMs } = decodeInstall(message.body);
      const own = await newShare();
      const epoch = await this.chain.advance(own, share, [message.body, own.publicKey], origin);
      if (this.epochs.push({ epoch, endedAt: Infinity }) > MAX_EPOCHS) this.epochs.shift()?.epoch.erase();
      this.playout.install(time, this.probeTransit, roundTripMs);
      this.ack = new Outgoing('ack', this.round++, own.publicKey);
      this.probeTransit = this.response = undefined;
    }
  }

  /** Erases by the clock, not by what arrives: cutting the path must not preserve old keys. */
  age(time: number): void {
    const horizon = time - KEY_LIFE_MS;
    while (this.epochs[0] && this.epochs[0].endedAt <= horizon) this.epochs.shift()?.epoch.erase();
    for (const { epoch } of this.epochs) epoch.eraseBefore(epoch.stepAt(horizon) + 1);
  }

  erase(): void {
    this.chain.erase();
    for (const { epoch } of this.epochs.splice(0)) epoch.erase();
  }

  private noteInUse(used: Epoch, sentAt: number): void {
    if (used === this.epochs.at(-1)?.epoch) this.ack = undefined;
    for (const older of this.epochs) {
      if (older.epoch.number < used.number) older.endedAt = Math.min(older.endedAt, sentAt);
    }
  }
}
