import type { Bytes } from '../base/bytes.ts';
import { type Chain, newShare, type Share } from './chain.ts';
import type { Epoch } from './epoch.ts';
import { Ladder } from './ladder.ts';
import { encodePayload } from './payload.ts';
import { FIRST_COUNTER, sealFrame } from './sframe.ts';
import { decodeResponse, encodeInstall, isRound, type Message, Outgoing } from './slot.ts';

/** Handshakes begin at random intervals of one to two times this (the paper's section 3.2.1). */
const INTERVAL_MS = 500;
/** After a pause, the sound from before it is not repeated. */
const COPY_MS = 400;

type Handshake =
  | { awaits: 'time'; request?: undefined }
  | { awaits: 'response'; request: Outgoing }
  | { awaits: 'ack'; request: Outgoing; share: Share; origin: number };

/** The sending end of one direction: S in the paper's table 2. */
export class Sender {
  readonly ladder: Ladder;
  keysUsed = 0;
  /** When the last handshake was completed. */
  confirmedAt = 0;
  private readonly chain: Chain;
  private readonly random: () => number;
  private epoch: Epoch;
  private handshake: Handshake = { awaits: 'time' };
  private nextProbeAt = 0;
  private counter = FIRST_COUNTER;
  private lastKid: number | undefined;
  private lastReport: number | undefined;
  /** The packets that the next frame repeats, the latest first. */
  private copies: Bytes[] = [];
  private sealedAt = 0;

  constructor(chain: Chain, epoch: Epoch, random: () => number, lowData: boolean) {
    this.ladder = new Ladder(lowData);
    this.chain = chain;
    this.epoch = epoch;
    this.random = random;
  }

  get current(): Epoch {
    return this.epoch;
  }

  /** The probe or install that is being repeated until its answer comes. */
  request(time: number): Outgoing | undefined {
    if (this.handshake.awaits === 'time' && time >= this.nextProbeAt) {
      this.handshake = { awaits: 'response', request: new Outgoing('probe', this.epoch.number + 1) };
      this.nextProbeAt = time + INTERVAL_MS * (1 + this.random());
    }
    return this.handshake.request;
  }

  seal(time: number, slots: Bytes[], audio: Bytes): Bytes {
    const step = this.epoch.stepAt(time);
    const key = this.epoch.key('audio', step);
    if (!key) throw new Error('The call has outlived its epoch');
    if (key.kid !== this.lastKid) this.keysUsed++;
    this.lastKid = key.kid;
    const { rate } = this.ladder;
    const packets = [audio, ...this.copies];
    this.copies = packets.slice(0, rate.copies);
    this.sealedAt = time;
    const payload = { rate, offset: time - this.epoch.startOf(step), slots, packets };
    return sealFrame(key, this.counter++, encodePayload(payload, this.ladder.capacityAt(time)));
  }

  async receive(time: number, message: Message): Promise<void> {
    const { handshake } = this;
    const round = this.epoch.number + 1;
    if (message.kind === 'report') {
      if (message.round !== this.lastReport) this.ladder.report(time, message.body[0] ?? 0);
      this.lastReport = message.round;
    } else if (message.kind !== handshake.awaits || !isRound(message, round)) {
      return;
    } else if (handshake.awaits === 'response') {
      const share = await newShare();
      const roundTripMs = Math.max(0, time - decodeResponse(message.body));
      const install = encodeInstall({ share: share.publicKey, origin: time, roundTripMs });
      this.handshake = {
        awaits: 'ack',
        request: new Outgoing('install', round, install),
        share,
        origin: time,
      };
    } else {
      const { share, request, origin } = handshake;
      const next = await this.chain.advance(
        share,
        message.body,
        [request.message.body, message.body],
        origin,
      );
      this.epoch.erase();
      this.epoch = next;
      this.confirmedAt = time;
      this.handshake = { awaits: 'time' };
      this.age(time);
    }
  }

  age(time: number): void {
    this.epoch.eraseBefore(this.epoch.stepAt(time));
    if (time - this.sealedAt > COPY_MS) this.copies = [];
  }

  erase(): void {
    this.chain.erase();
    this.epoch.erase();
    this.handshake = { awaits: 'time' };
    this.copies = [];
  }
}
