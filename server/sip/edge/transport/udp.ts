import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { isIP, isIPv6 } from 'node:net';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { Flow } from '../base/flow.ts';
import { EMPTY_LINE } from '../syntax/parse.ts';
import { type Environment, PONG, plainAddress } from './environment.ts';

/** Datagrams to one address and port. A dialled flow holds them back until `resolved`. */
export class DatagramFlow extends Flow {
  readonly #udp: UdpTransport;
  #held: Set<string> | undefined;

  constructor(udp: UdpTransport, address: string, port: number, dialled: boolean) {
    super('udp', address, port, dialled);
    this.#udp = udp;
    // A set, so that retransmissions during a slow look-up do not leave in a burst.
    if (dialled) this.#held = new Set();
  }

  send(text: string): void {
    if (this.#held) this.#held.add(text);
    else this.#udp.send(text, this.address, this.port);
  }

  resolved(address: string): void {
    const held = this.#held ?? [];
    this.address = address;
    this.#held = undefined;
    for (const text of held) this.send(text);
  }
}

export class UdpTransport {
  readonly #host: string;
  readonly #ipv6: boolean;
  readonly #socket: Socket;
  readonly #environment: Environment;
  #closed = false;

  constructor(environment: Environment, host: string) {
    this.#environment = environment;
    this.#host = host;
    this.#ipv6 = isIPv6(host);
    this.#socket = createSocket({
      type: this.#ipv6 ? 'udp6' : 'udp4',
      recvBufferSize: EDGE_LIMITS.udpReceiveBufferBytes,
      // Every destination is already an address, and the default would defer each datagram by a tick.
      lookup: (address, _options, found) => found(null, address, this.#ipv6 ? 6 : 4),
    });
    this.#socket.on('message', (bytes, { address, port }) => {
      environment.guard?.countDatagram();
      // RFC 768: a sender that wants no reply has port 0.
      if (port === 0) return;
      const flow = new DatagramFlow(this, plainAddress(address), port, false);
      if (bytes.equals(EMPTY_LINE)) flow.send(PONG);
      else environment.receive(bytes, flow);
    });
  }

  async listen(port: number): Promise<number> {
    const listening = once(this.#socket, 'listening');
    this.#socket.bind(port, this.#host);
    await listening;
    this.#socket.on('error', this.#environment.onBug);
    return this.#socket.address().port;
  }

  canReach(address: string): boolean {
    return this.#host === '::' ? isIP(address) !== 0 : isIP(address) === (this.#ipv6 ? 6 : 4);
  }

  /** Without a callback Node reports no failure to send, which is then handled like any loss. */
  send(text: string, address: string, port: number): void {
    if (this.#closed || this.#socket.getSendQueueSize() > EDGE_LIMITS.writeBacklogBytes) return;
    this.#socket.send(text, port, this.#ipv6 && !address.includes(':') ? `::ffff:${address}` : address);
  }

  close(): Promise<void> {
    this.#closed = true;
    return new Promise((resolve) => this.#socket.close(resolve));
  }
}
