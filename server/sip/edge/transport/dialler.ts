import { connect, isIP, type Socket } from 'node:net';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { type Flow, flowKey, type Hop, MissingFlow } from '../base/flow.ts';
import { Timer } from '../base/timers.ts';
import { awaitClose, type Dial, type Environment } from './environment.ts';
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
    const full = transport !== 'udp' && this.#pool.size >= EDGE_LIMITS.dialledConnections;
    if (full || this.#closed || this.#pending >= EDGE_LIMITS.pendingDials) {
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
    deadline.after(EDGE_LIMITS.connectMs, fail);
    const place = await this.#resolve(hop);
    deadline.clear();
    if (place && flow.open && this.#udp.canReach(place.address)) flow.resolved(place.address);
    else fail();
  }

  async #openStream(flow: StreamFlow, hop: Hop): Promise<void> {
    const place = await this.#resolve(hop);
    const servers = place ? [place, ...(place.others ?? []).filter(({ address }) => isIP(address))] : [];
    const [secure, host] = [hop.transport === 'tls', place?.name ?? hop.host];
    for (const { address, port = hop.port } of servers) {
      if (!flow.open) return;
      const socket = secure
        ? this.#tls.connect({ ...hop, host, port }, address, place?.ca, place?.ordinary)
        : connect(port, address);
      // Each server has its share of the flow's time, so that a silent one leaves some for the next.
      if (!(await this.#opens(flow, socket, secure, EDGE_LIMITS.connectMs / servers.length))) continue;
      flow.address = address;
      flow.attach(socket);
      return flow.ready();
    }
    flow.destroy();
  }

  /** A socket that does not open in time, or whose flow closes first, is destroyed. */
  async #opens(flow: Flow, socket: Socket, secure: boolean, milliseconds: number): Promise<boolean> {
    const watcher = { onFlowClosed: () => void socket.destroy() };
    const deadline = new Timer(this.#environment.timers);
    deadline.after(milliseconds, watcher.onFlowClosed);
    flow.watch(watcher);
    const opened = await new Promise<boolean>((resolve) => {
      socket.on('error', awaitClose).once('close', () => resolve(false));
      socket.once(secure ? 'secureConnect' : 'connect', () => resolve(true));
    });
    deadline.clear();
    flow.unwatch(watcher);
    return opened && !socket.destroyed;
  }
}
