/**
 * A slot of an audio frame holds one piece of one message. Its first byte is the kind (3 bits), the round
 * (3 bits) and the piece's index (2 bits). Slots are read in the order of sending or not at all, so the round
 * only has to tell a message from the one before it.
 */
import { type Bytes, viewOf } from '../base/bytes.ts';

export const SLOT_LENGTH = 12;
const PIECE_LENGTH = SLOT_LENGTH - 1;
const ROUNDS = 8;
const SHARE_LENGTH = 32;

const KINDS = ['idle', 'probe', 'response', 'install', 'ack', 'report'] as const;
export type Kind = (typeof KINDS)[number];

/** A probe needs no body: the frame that carries it has the sender's time. */
const BODY_LENGTHS: Record<Kind, number> = {
  idle: 0,
  probe: 0,
  response: 4,
  install: SHARE_LENGTH + 6,
  ack: SHARE_LENGTH,
  report: 1,
};

const piecesIn = (kind: Kind) => Math.max(1, Math.ceil(BODY_LENGTHS[kind] / PIECE_LENGTH));

export interface Message {
  kind: Kind;
  round: number;
  body: Bytes;
}

export const isRound = (message: Message, round: number): boolean => message.round === round % ROUNDS;

/** A slot with nothing in it. */
export const IDLE: Bytes = new Uint8Array(SLOT_LENGTH);

/** Gives out a message's pieces in a circle. */
export class Outgoing {
  readonly message: Message;
  private sent = 0;

  constructor(kind: Kind, round: number, body: Bytes = new Uint8Array()) {
    this.message = { kind, round: round % ROUNDS, body };
  }

  get repeats(): number {
    return Math.floor(this.sent / piecesIn(this.message.kind));
  }

  nextSlot(): Bytes {
    const { kind, round, body } = this.message;
    const index = this.sent++ % piecesIn(kind);
    const slot = new Uint8Array(SLOT_LENGTH);
    slot[0] = (KINDS.indexOf(kind) << 5) | (round << 2) | index;
    slot.set(body.subarray(index * PIECE_LENGTH, (index + 1) * PIECE_LENGTH), 1);
    return slot;
  }
}

/** Gathers the pieces of the latest message of each kind. */
export class Assembly {
  private readonly partial: Partial<Record<Kind, { round: number; missing: number; bytes: Bytes }>> = {};

  /** Gives the message that this slot completes. A repeated message is given again. */
  add(slot: Bytes): Message | undefined {
    const first = slot[0] ?? 0;
    const [kind, round, index] = [KINDS[first >> 5], (first >> 2) % ROUNDS, first & 3];
    if (!kind || kind === 'idle' || index >= piecesIn(kind)) return undefined;
    let partial = this.partial[kind];
    if (partial?.round !== round) {
      const pieces = piecesIn(kind);
      partial = { round, missing: 2 ** pieces - 1, bytes: new Uint8Array(pieces * PIECE_LENGTH) };
      this.partial[kind] = partial;
    }
    partial.bytes.set(slot.subarray(1), index * PIECE_LENGTH);
    partial.missing &= ~(1 << index);
    return partial.missing ? undefined : { kind, round, body: partial.bytes.slice(0, BODY_LENGTHS[kind]) };
  }
}

export function encodeResponse(probedAt: number): Bytes {
  const body = new Uint8Array(BODY_LENGTHS.response);
  viewOf(body).setUint32(0, probedAt);
  return body;
}

export const decodeResponse = (body: Bytes): number => viewOf(body).getUint32(0);

export interface Install {
  share: Bytes;
  origin: number;
  roundTripMs: number;
}

export function encodeInstall({ share, origin, roundTripMs }: Install): Bytes {
  const body = new Uint8Array(BODY_LENGTHS.install);
  body.set(share);
  viewOf(body).setUint32(SHARE_LENGTH, origin);
  viewOf(body).setUint16(SHARE_LENGTH + 4, Math.min(roundTripMs, 0xffff));
  return body;
}

export const decodeInstall = (body: Bytes): Install => ({
  share: body.slice(0, SHARE_LENGTH),
  origin: viewOf(body).getUint32(SHARE_LENGTH),
  roundTripMs: viewOf(body).getUint16(SHARE_LENGTH + 4),
});
