import { connect, isIP } from 'node:net';
import { type Flow, flowKey, type Hop, MissingFlow } from '../flow.ts';
import { limits } from '../limits.ts';
import { Timer } from '../timers.ts';
import type { Dial, Environment } from './environment.ts';
import { StreamFlow } from './stream.ts';
import type { TlsClient } from './tls-client.ts';
import { DatagramFlow, type UdpTransport } from './udp.ts';

/** Opens flows to the places that `dial` allows, and keeps connections for reuse (RFC 3261 §18.1.1). */
export class Dialler {
  readonly #environment: Environment;
  readonly #dial: Dial;
  readonly #udp: UdpTransport;
  readonly #tls: TlsClient;
  /** By name and not by address: a certificate for one domain says nothing about its neighbours. */
  readonly #pool = new Map<string, StreamFlow>();
  #pending = 0;
  #closed = false;

  constructor(environment: Environment, dial: Dial, udp: UdpTransport, tls: TlsClient) {
    this.#environment = environment;
    this.#dial = dial;
    this.#udp = udp;
    this.#tls = tls;
  }

  get size(): number {
    return this.#pool.size;
  }

  flowTo(hop: Hop): Flow {
    const { transport, host, port } = hop;
    const key = flowKey(transport, host, port);
    const pooled = this.#pool.get(key);
    if (pooled) return pooled;
    const full = transport !== 'udp' && this.#pool.size >= limits.dialledConnections;
    if (full || this.#closed || this.#pending >= limits.pendingDials) {
      return new MissingFlow(transport, host, port, true);
    }
    if (transport === 'udp') {
      const flow = new DatagramFlow(this.#udp, host, port, true);
      this.#openDatagram(flow, hop).catch(this.#environment.onBug);
      return flow;
    }
    const peer = { transport, host, port, dialled: true };
    const flow = new StreamFlow(this.#environment, peer, () => this.#pool.delete(key));
    this.#pool.set(key, flow);
    this.#openStream(flow, hop).catch((error) => {
      flow.destroy();
      this.#environment.onBug(error);
    });
    return flow;
  }

  close(): void {
    this.#closed = true;
    for (const flow of this.#pool.values()) flow.destroy();
  }

  async #resolve(hop: Hop): ReturnType<Dial> {
    this.#pending++;
    try {
      const place = await this.#dial(hop);
      // Node would look a name up by itself, behind the back of the address guard.
      return place && isIP(place.address) && !this.#closed ? place : undefined;
    } catch {
      // A look-up that fails is a refusal, and its error names the peer.
      return undefined;
    } finally {
      this.#pending--;
    }
  }

  async #openDatagram(flow: DatagramFlow, hop: Hop): Promise<void> {
    const fail = () => flow.closed(this.#environment.onBug);
    const deadline = new Timer(this.#environment.timers);
    deadline.after(limits.connectMs, fail);
    const place = await this.#resolve(hop);
    deadline.clear();
    if (place && flow.open && this.#udp.canReach(place.address)) flow.resolved(place.address);
    else fail();
  }

  async #openStream(flow: StreamFlow, hop: Hop): Promise<void> {
    const place = await this.#resolve(hop);
    if (!place || !flow.open) return flow.destroy();
    const { address, ca, name: host = hop.host } = place;
    const secure = hop.transport === 'tls';
    const socket = secure ? this.#tls.connect({ ...hop, host }, address, ca) : connect(hop.port, address);
    flow.address = address;
    flow.attach(socket);
    socket.once(secure ? 'secureConnect' : 'connect', () => flow.ready());
  }
}
