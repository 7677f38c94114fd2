/** What an audio frame holds under its cipher: the time, the slot, the audio's length, the audio and padding. */
import { type Bytes, viewOf } from '../base/bytes.ts';
import { TAG_LENGTH } from './sframe.ts';
import { SLOT_LENGTH } from './slot.ts';

/** With key IDs and counters from here up, every SFrame header has nine bytes (RFC 9605 section 4.3). */
export const FIRST_COUNTER = 2 ** 24;
const HEADER_LENGTH = 9;

const SLOT_AT = 2;
const LENGTH_AT = SLOT_AT + SLOT_LENGTH;
const AUDIO_AT = LENGTH_AT + 1;

/** What frame encryption adds to a frame, before padding. */
export const OVERHEAD = HEADER_LENGTH + AUDIO_AT + TAG_LENGTH;

export interface Payload {
  /** The sender's time, in milliseconds since the start of the key's step. */
  offset: number;
  slot: Bytes;
  audio: Bytes;
}

/** Audio that does not fit is left out, for the far decoder to conceal: a longer frame would betray speech. */
export function encodePayload({ offset, slot, audio }: Payload, capacity: number): Bytes {
  const bytes = new Uint8Array(AUDIO_AT + capacity);
  viewOf(bytes).setUint16(0, offset);
  bytes.set(slot, SLOT_AT);
  if (audio.length <= capacity) {
    bytes[LENGTH_AT] = audio.length;
    bytes.set(audio, AUDIO_AT);
  }
  return bytes;
}

export function decodePayload(bytes: Bytes): Payload | undefined {
  const end = AUDIO_AT + (bytes[LENGTH_AT] ?? 0);
  if (end > bytes.length) return undefined;
  return {
    offset: viewOf(bytes).getUint16(0),
    slot: bytes.subarray(SLOT_AT, LENGTH_AT),
    audio: bytes.slice(AUDIO_AT, end),
  };
}
