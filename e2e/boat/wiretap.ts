import { setTimeout as sleep } from 'node:timers/promises';
import { capture, framesOf } from '../support/capture.ts';
import { Daemon, type Domain, type Workspace } from '../support/index.ts';

/** After the headers of Ethernet and IPv4. */
const UDP_AT = 14 + 20;
const UDP_HEADER = 8;
/** RFC 8489 section 5, and RFC 8656 sections 17 and 18. */
const STUN_HEADER = 20;
const SEND_INDICATION = 0x0016;
const DATA = 0x0013;

/** ChannelData and STUN's attributes alike are two bytes of type, two of length, and the value. */
const valueAt = (bytes: Buffer, at: number) => bytes.subarray(at + 4, at + 4 + bytes.readUInt16BE(at + 2));

/** What a TURN message asks to have relayed, as ChannelData or a Send indication (RFC 8656 sections 12 and 11). */
function unwrap(message: Buffer): Buffer | undefined {
  if (message.readUInt8(0) >> 6 === 1) return valueAt(message, 0);
  if (message.readUInt16BE(0) !== SEND_INDICATION) return undefined;
  for (let at = STUN_HEADER; at < message.length; at += 4 + 4 * Math.ceil(valueAt(message, at).length / 4)) {
    if (message.readUInt16BE(at) === DATA) return valueAt(message, at);
  }
  return undefined;
}

/** RTP, and neither RTCP, DTLS nor STUN (RFC 7983, and RFC 5761 section 4). */
const isRtp = ([first = 0, second = 0]: Buffer) => first >> 6 === 2 && (second & 0x7f) >= 96;

/** Sees the audio packets that browsers send to a domain's relay, in a test's own network namespace. */
export class Wiretap {
  readonly #workspace: Workspace;
  readonly #filter: string;

  constructor(workspace: Workspace, { ports }: Domain) {
    this.#workspace = workspace;
    this.#filter = `ip and udp dst port ${ports.turn}`;
  }

  /** For each sender, the lengths of the RTP packets that it sends in the time to come. */
  async listen(milliseconds: number): Promise<number[][]> {
    const stop = await capture(this.#workspace, (...command) => new Daemon(...command), 'lo', this.#filter);
    await sleep(milliseconds);
    const senders = new Map<number, number[]>();
    for (const frame of framesOf(await stop())) {
      const [port, packet] = [frame.readUInt16BE(UDP_AT), unwrap(frame.subarray(UDP_AT + UDP_HEADER))];
      if (packet && isRtp(packet)) senders.set(port, [...(senders.get(port) ?? []), packet.length]);
    }
    return [...senders.values()];
  }
}
