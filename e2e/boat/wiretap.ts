import { setTimeout as sleep } from 'node:timers/promises';
import { capture, framesOf } from '../support/capture.ts';
import { Daemon, type Domain, type Workspace } from '../support/index.ts';

/** After the headers of Ethernet and IPv4. */
const IP_AT = 14;
const UDP_AT = IP_AT + 20;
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
  readonly #port: number;

  constructor(workspace: Workspace, { ports }: Domain) {
    this.#workspace = workspace;
    this.#port = ports.turn;
  }

  /** For each sender, the lengths of the RTP packets that it sends in the time to come. */
  async listen(milliseconds: number): Promise<number[][]> {
    const senders = new Map<number, number[]>();
    for (const frame of await this.#capture(`dst port ${this.#port}`, milliseconds)) {
      const [port, packet] = [frame.readUInt16BE(UDP_AT), unwrap(frame.subarray(UDP_AT + UDP_HEADER))];
      if (packet && isRtp(packet)) senders.set(port, [...(senders.get(port) ?? []), packet.length]);
    }
    return [...senders.values()];
  }

  /** For each browser, the megabytes a minute of all IP packets between it and the relay. */
  async megabytesPerMinute(milliseconds: number): Promise<number[]> {
    const browsers = new Map<number, number>();
    const frames = await this.#capture(`port ${this.#port}`, milliseconds);
    for (const frame of frames) {
      const port = frame.readUInt16BE(UDP_AT) + frame.readUInt16BE(UDP_AT + 2) - this.#port;
      browsers.set(port, (browsers.get(port) ?? 0) + frame.length - IP_AT);
    }
    return [...browsers.values()].map((bytes) => (60_000 * bytes) / milliseconds / 1e6);
  }

  async #capture(filter: string, milliseconds: number): Promise<Buffer[]> {
    const start = (...command: ConstructorParameters<typeof Daemon>) => new Daemon(...command);
    const stop = await capture(this.#workspace, start, 'lo', `ip and udp ${filter}`);
    await sleep(milliseconds);
    return [...framesOf(await stop())];
  }
}
