/** Opus packets (RFC 6716 section 3). */
import { type Bytes, concat } from '../base/bytes.ts';

/** 20 ms of CELT with the silence flag set (sections 3.1 and 4.3). */
export const OPUS_SILENCE: Bytes = Uint8Array.of(0xf8, 0xff, 0xfe);

export const MAX_PACKET_MS = 120;

/** The low bits of the first byte. The others are the configuration, which all frames of a packet share. */
const [CODE, ONE_FRAME, ANY_FRAMES] = [3, 0, 3];
/** Of the second byte, under the code `ANY_FRAMES` (section 3.2.5). */
const [VBR, PADDED, COUNT] = [0x80, 0x40, 0x3f];

/** The one frame of a packet. An encoder at a constant bit rate may pad it. */
function frameOf(packet: Bytes, configuration: number): Bytes | undefined {
  const [first = 0, second = 0, padding = 0] = packet;
  if (first === (configuration | ONE_FRAME)) return packet.subarray(1);
  if (first !== (configuration | ANY_FRAMES) || (second & COUNT) !== 1) return undefined;
  return second & PADDED ? packet.subarray(3, packet.length - padding) : packet.subarray(2);
}

/**
 * Makes one packet of several that each have one frame of under 252 bytes. The decoder conceals an empty frame (section 3.2.1).
 * One stands for each packet that is missing, or has another configuration than the last.
 */
export function join(packets: (Bytes | undefined)[]): { packet: Bytes; empty: number } | undefined {
  const last = packets.findLast((packet) => packet !== undefined);
  if (!last) return undefined;
  if (packets.length === 1) return { packet: last, empty: 0 };
  const configuration = (last[0] ?? 0) & ~CODE;
  const frames = packets.map((packet) => (packet && frameOf(packet, configuration)) ?? new Uint8Array());
  const lengths = frames.map(({ length }) => length);
  const header = Uint8Array.of(configuration | ANY_FRAMES, VBR | frames.length, ...lengths.slice(0, -1));
  return { packet: concat(header, ...frames), empty: lengths.filter((length) => length === 0).length };
}
