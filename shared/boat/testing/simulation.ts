/** Two endpoints on a fake clock, with a record of every frame. */

import {
  type Impairments,
  impairedPath,
  type Path,
  seededRandom,
} from '../../../loadtest/media/impaired-path.ts';
import { type Bytes, randomBytes, viewOf } from '../../base/bytes.ts';
import type { Role } from '../chain.ts';
import { Endpoint, TICK_MS } from '../endpoint.ts';
import type { PlayoutPolicy } from '../playout.ts';
import { decodeHeader, type Header } from '../sframe.ts';

export interface Sent extends Header {
  time: number;
  epoch: number;
  audio: Bytes;
  frame: Bytes;
  arrivals: number;
  played: Bytes[];
}

export interface Conditions {
  path?: Impairments;
  seed?: number;
  policy?: PlayoutPolicy;
  /** How much faster the callee's clock runs, in parts per million. */
  driftPpm?: number;
  /** The side that asks for less data. */
  lowData?: Role;
  calleeStartsAt?: number;
}

export class Side {
  endpoint!: Endpoint;
  readonly sent: Sent[] = [];
  /** What this side's frames go through. */
  path: Path;
  clock: (time: number) => number;
  /** Without a microphone, a browser makes no frames. */
  hasMicrophone = true;

  constructor(path: Path, clock: (time: number) => number) {
    this.path = path;
    this.clock = clock;
  }

  between(from: number, to = Infinity): Sent[] {
    return this.sent.filter(({ time }) => time >= from && time < to);
  }

  /** Of the frames sent in this time that the path delivered, the share that was played. */
  playedShare(from: number, to?: number): number {
    const arrived = this.between(from, to).filter(({ arrivals }) => arrivals > 0);
    return arrived.filter(({ played }) => played.length > 0).length / arrived.length;
  }
}

export class Simulation {
  readonly k0 = randomBytes(32);
  readonly caller: Side;
  readonly callee: Side;
  time = 0;
  readonly #lowData: Role | undefined;
  readonly #events: { at: number; run: () => unknown }[] = [];

  constructor(conditions: Conditions = {}) {
    const {
      path = { delayMs: 40 },
      seed = 1,
      policy = 'boat',
      driftPpm = 0,
      calleeStartsAt = 7,
    } = conditions;
    this.#lowData = conditions.lowData;
    this.caller = new Side(impairedPath(path, seed), (time) => 1e6 + time);
    this.callee = new Side(impairedPath(path, ~seed), (time) => 333 + time * (1 + driftPpm / 1e6));
    this.#at(0, () => this.#start('caller', this.callee, policy, seed + 1));
    this.#at(calleeStartsAt, () => this.#start('callee', this.caller, policy, seed + 2));
  }

  get sides(): Side[] {
    return [this.caller, this.callee];
  }

  async runUntil(end: number): Promise<this> {
    for (let next = this.#events[0]; next && next.at <= end; next = this.#events[0]) {
      this.#events.shift();
      this.time = next.at;
      await next.run();
    }
    this.time = end;
    return this;
  }

  #start(role: Role, other: Side, policy: PlayoutPolicy, seed: number): void {
    const side = this[role];
    const random = seededRandom(seed);
    side.endpoint = new Endpoint(side.clock(this.time), {
      k0: this.k0,
      role,
      policy,
      random,
      lowData: role === this.#lowData,
    });
    this.#every(
      () => TICK_MS,
      () => side.endpoint.tick(side.clock(this.time)),
    );
    this.#every(
      () => side.endpoint.rate.frameMs,
      () => this.#speak(side, other, 20 + Math.floor(random() * 50)),
    );
  }

  #speak(side: Side, other: Side, length: number): void {
    if (!side.hasMicrophone) return;
    const audio = new Uint8Array(length).fill(0x55);
    viewOf(audio).setUint32(0, side.sent.length);
    const frame = side.endpoint.seal(side.clock(this.time), audio);
    const header = frame && decodeHeader(frame);
    if (!frame || !header) return;
    const epoch = (header.kid >> 8) & 0xffff;
    const sent: Sent = { ...header, time: this.time, epoch, audio, frame, arrivals: 0, played: [] };
    side.sent.push(sent);
    for (const delay of side.path(this.time)) {
      this.#at(this.time + delay, async () => {
        sent.arrivals++;
        const sound = other.endpoint?.open(other.clock(this.time), frame);
        if (sound) sent.played.push(sound.packets[0]);
        await other.endpoint?.handshaking;
      });
    }
  }

  #every(period: () => number, run: () => unknown): void {
    this.#at(this.time + period(), () => {
      this.#every(period, run);
      return run();
    });
  }

  #at(at: number, run: () => unknown): void {
    this.#events.splice(this.#events.findLastIndex((event) => event.at <= at) + 1, 0, { at, run });
  }
}
