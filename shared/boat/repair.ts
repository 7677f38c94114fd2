/**
 * Plays the copies of lost packets. A browser takes back only the frames that it handed over, each once, in order and
 * under its own timestamp. So a lost packet has no frame to go in, and Firefox has no RED (RFC 2198) to unpack it.
 *
 * Each frame is therefore kept until the next has come, and is then given all the sound since, as one Opus packet.
 * That moves every timestamp one frame back, and delays nothing.
 */
import type { Bytes } from '../base/bytes.ts';
import { join, MAX_PACKET_MS } from './opus.ts';
import type { Sound } from './receiver.ts';

/** A frame that has been kept for longer would look like a very late one to the browser. */
const KEPT_MS = 400;
/** In frames: the longest wait for one that is out of order, and how soon that falls by one. */
const MAX_REORDERING = 10;
const FORGET_AFTER = 250;

export interface RepairStatus {
  /** How far back the timestamps are moved. */
  shiftMs: number;
  /** Sound that was not played, and that the browser does not count as concealed. */
  unrepairedMs: number;
}

export class Repair<Frame> {
  readonly status: RepairStatus = { shiftMs: 0, unrepairedMs: 0 };
  /** In the order of their counters. */
  private readonly kept: { counter: number; frame: Frame }[] = [];
  private readonly packets = new Map<number, Bytes>();
  private reordering = 0;
  private addedAt = 0;

  /** Takes a frame and what it held. Gives the frames for the decoder, each with its new contents. */
  add(now: number, frame: Frame, { counter, rate, packets }: Sound): [Frame, Bytes][] {
    this.status.shiftMs = rate.copies > 0 ? rate.frameMs : 0;
    if (rate.copies === 0) {
      this.forget();
      return packets[0]?.length ? [[frame, packets[0]]] : [];
    }
    this.age(now);
    this.addedAt = now;
    const newest = this.kept.at(-1)?.counter ?? counter;
    if (this.kept.length === 0) this.status.unrepairedMs += rate.frameMs;
    if (this.kept.length === 0 || counter > newest) this.kept.push({ counter, frame });
    const lateBy = Math.min(newest - counter, MAX_REORDERING);
    this.reordering = Math.max(0, lateBy, this.reordering - 1 / FORGET_AFTER);
    for (const [back, packet] of packets.entries()) {
      const isDue = counter - back > (this.kept[0]?.counter ?? counter);
      if (isDue && packet.length > 0) this.packets.set(counter - back, packet);
    }
    return this.release(Math.max(newest, counter), rate.frameMs);
  }

  age(now: number): void {
    if (now - this.addedAt > KEPT_MS) this.forget();
  }

  private release(newest: number, frameMs: number): [Frame, Bytes][] {
    const released: [Frame, Bytes][] = [];
    for (let [from, to] = this.kept; from && to; [from, to] = this.kept) {
      const count = to.counter - from.counter;
      const length = Math.min(count, MAX_PACKET_MS / frameMs);
      const first = to.counter - length + 1;
      const packets = Array.from({ length }, (_, place) => this.packets.get(first + place));
      const missing = packets.lastIndexOf(undefined);
      // Of a gap that no packet can hold, the end is played early if it is whole. The rest is left to the browser.
      const isLeft = count > length && missing >= 0;
      if (!isLeft && missing >= 0 && newest - (first + missing) <= Math.ceil(this.reordering)) break;
      const joined = isLeft ? undefined : join(packets);
      if (joined) released.push([from.frame, joined.packet]);
      this.status.unrepairedMs += frameMs * (joined?.empty ?? 0);
      for (const counter of this.packets.keys()) if (counter <= to.counter) this.packets.delete(counter);
      this.kept.shift();
    }
    return released;
  }

  private forget(): void {
    if (this.kept.length === 0) return;
    this.kept.length = 0;
    this.packets.clear();
  }
}
