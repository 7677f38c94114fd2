/** What an audio frame holds under its cipher: the rate and time, the slots, Opus packets with their lengths, and padding. */
import type { Bytes } from '../base/bytes.ts';
import { placeOf, RATES, type Rate } from './ladder.ts';
import { HEADER_LENGTH, TAG_LENGTH } from './sframe.ts';
import { SLOT_LENGTH } from './slot.ts';

const SLOTS_AT = 2;
const packetsAt = ({ slots }: Rate) => SLOTS_AT + slots * SLOT_LENGTH;

/** The first packet's length is not counted in the capacity. */
const payloadLength = (rate: Rate, capacity: number) => packetsAt(rate) + 1 + capacity;

export const frameLength = (rate: Rate): number =>
  HEADER_LENGTH + payloadLength(rate, rate.capacity) + TAG_LENGTH;

export interface Payload {
  rate: Rate;
  /** The sender's time, in milliseconds since the start of the key's step. */
  offset: number;
  slots: Bytes[];
  /** The frame's own Opus packet, and then the copies, the latest first. One that was left out is empty. */
  packets: Bytes[];
}

/** A packet that does not fit is left out, for the far decoder to conceal: a longer frame would betray speech. */
export function encodePayload({ rate, offset, slots, packets }: Payload, capacity: number): Bytes {
  const bytes = new Uint8Array(payloadLength(rate, capacity));
  bytes[0] = (placeOf(rate) << 4) | (offset >> 8);
  bytes[1] = offset;
  let at = SLOTS_AT;
  for (const slot of slots) {
    bytes.set(slot, at);
    at += SLOT_LENGTH;
  }
  for (const packet of packets) {
    if (at + packet.length < bytes.length) {
      bytes[at] = packet.length;
      bytes.set(packet, at + 1);
      at += packet.length;
    }
    at++;
  }
  return bytes;
}

export function decodePayload(bytes: Bytes): Payload | undefined {
  const first = bytes[0] ?? 0;
  const rate = RATES[first >> 4];
  if (!rate || bytes.length <= packetsAt(rate)) return undefined;
  const payload: Payload = { rate, offset: ((first & 15) << 8) | (bytes[1] ?? 0), slots: [], packets: [] };
  let at = SLOTS_AT;
  for (; at < packetsAt(rate); at += SLOT_LENGTH) payload.slots.push(bytes.subarray(at, at + SLOT_LENGTH));
  while (at < bytes.length && payload.packets.length <= rate.copies) {
    const end = at + 1 + (bytes[at] ?? 0);
    if (end > bytes.length) return undefined;
    payload.packets.push(bytes.slice(at + 1, end));
    at = end;
  }
  return payload;
}
