import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { LOOPBACK } from '../generator/host.ts';
import { type Impairments, impairedPath, type Path } from './impaired-path.ts';

/** What a datagram gains on a browser's line to its relay: IPv4, UDP and TURN's ChannelData (RFC 8656 section 12.4). */
const HEADERS = 20 + 8 + 4;

const now = () => performance.timeOrigin + performance.now();

/** RFC 7983 tells RTP and RTCP from the rest, and RFC 5761 section 4 from each other. */
const isRtp = (packet: Buffer) =>
  packet.length > 12 && packet.readUInt8(0) >> 6 === 2 && (packet.readUInt8(1) & 0x7f) >= 96;

/** The socket to which one end sends, and the fate of what it sends. */
class Inlet {
  readonly socket: Socket = createSocket('udp4');
  /** When each frame came in, by RTP timestamp. */
  readonly entered = new Map<number, number>();
  readonly lengths = new Set<number>();
  /** Of all datagrams, also those of RTCP and ICE, with `HEADERS`. */
  bytes = 0;
  /** The end's own port, once it has sent something. */
  port: number | undefined;
  impaired: { path: Path; since: number } | undefined;
  readonly #queue: { at: number; packet: Buffer }[] = [];
  #timer: NodeJS.Timeout | undefined;

  forwardTo(other: Inlet, delayMs: number): void {
    this.socket.on('message', (packet, { address, port }) => {
      if (address !== LOOPBACK) return;
      this.port = port;
      this.bytes += HEADERS + packet.length;
      const time = now();
      const impaired = isRtp(packet) ? this.impaired : undefined;
      if (isRtp(packet)) this.entered.set(packet.readUInt32BE(4), time);
      if (impaired) this.lengths.add(packet.length);
      for (const delay of impaired ? impaired.path(time - impaired.since) : [delayMs]) {
        const at = time + delay;
        // Rounding must not reorder packets that are due together.
        this.#queue.splice(this.#queue.findLastIndex((each) => each.at <= at + 0.01) + 1, 0, { at, packet });
      }
      this.#flush(other);
    });
  }

  close(): void {
    clearTimeout(this.#timer);
    this.socket.close();
  }

  #flush(other: Inlet): void {
    clearTimeout(this.#timer);
    for (let next = this.#queue[0]; next; next = this.#queue[0]) {
      if (next.at > now()) {
        this.#timer = setTimeout(() => this.#flush(other), next.at - now());
        return;
      }
      this.#queue.shift();
      if (other.port) other.socket.send(next.packet, other.port, LOOPBACK);
    }
  }
}

/** A UDP proxy on loopback between the two ends of a call. Only audio is impaired; the rest is just delayed. */
export class Link {
  readonly inlets = [new Inlet(), new Inlet()] as const;
  readonly #impairments: Impairments;

  static async open(impairments: Impairments): Promise<Link> {
    const link = new Link(impairments);
    await Promise.all(link.inlets.map(({ socket }) => once(socket.bind(0, LOOPBACK), 'listening')));
    return link;
  }

  private constructor(impairments: Impairments) {
    this.#impairments = impairments;
    const [a, b] = this.inlets;
    a.forwardTo(b, impairments.delayMs);
    b.forwardTo(a, impairments.delayMs);
  }

  get ports(): [number, number] {
    const [a, b] = this.inlets;
    return [a.socket.address().port, b.socket.address().port];
  }

  get bytes(): number {
    return this.inlets[0].bytes + this.inlets[1].bytes;
  }

  /** Starts the trace. Each direction has a seed of its own. */
  impair(seed: number): void {
    for (const [index, inlet] of this.inlets.entries()) {
      inlet.impaired = { path: impairedPath(this.#impairments, 2 * seed + index), since: now() };
    }
  }

  close(): void {
    for (const inlet of this.inlets) inlet.close();
  }
}
