import { createServer, type Server, type Socket } from 'node:net';
import { createServer as createTlsServer, type Server as TlsServer } from 'node:tls';
import { EDGE_LIMITS } from '../../../../shared/base/limits.ts';
import { type Flow, flowKey, type Hop, type Network, type Transport } from '../base/flow.ts';
import { isTrustedClient } from './client-certificates.ts';
import { AcceptedConnections } from './connections.ts';
import { Dialler } from './dialler.ts';
import { awaitClose, type Dial, type Environment, plainAddress } from './environment.ts';
import { Listener } from './listener.ts';
import { StreamFlow } from './stream.ts';
import { MIN_TLS_VERSION, TlsClient } from './tls-client.ts';
import { DatagramFlow, UdpTransport } from './udp.ts';
import { type Carry, webSocketCarrier, webSocketUpgrader } from './websocket.ts';

export interface SocketOptions {
  /** The address to bind, IPv4 or IPv6. */
  host: string;
  /** The host that goes into Via and Contact. */
  advertisedHost: string;
  /** What goes there for TLS instead, if others reach that through another listener. */
  advertisedTls?: { host: string; port: number } | undefined;
  /** 0 takes any port. Those for ws and wss belong to the HTTP servers and are only announced. */
  ports: { udp: number; tcp: number; tls: number; ws: number; wss: number };
  /** PEM. With `clientCa`, a TLS peer that connects must show a certificate from one of those authorities. */
  tls: { key: string; cert: string; clientCa?: string | undefined };
  /** Asked before anything goes to a place that is not an accepted flow. `undefined` refuses, as a 503. */
  dial: Dial;
}

/** The five transports on real sockets. */
export class Sockets implements Network {
  readonly ports: Record<Transport, number>;
  readonly advertisedHost: string;
  readonly advertisedTls: SocketOptions['advertisedTls'];
  readonly upgrade: ReturnType<typeof webSocketUpgrader>;
  readonly carry: Carry;
  readonly #host: string;
  readonly #environment: Environment;
  readonly #connections: AcceptedConnections;
  readonly #tcp: Listener;
  readonly #tls: Listener;
  readonly #tlsServer: TlsServer;
  readonly #tlsClient: TlsClient;
  readonly #trust: { ca: string | undefined; minVersion: typeof MIN_TLS_VERSION };
  readonly #udp: UdpTransport;
  readonly #dialler: Dialler;

  constructor(environment: Environment, options: SocketOptions) {
    this.#environment = environment;
    this.#connections = new AcceptedConnections(environment.guard?.isExempt);
    this.#host = options.host;
    this.ports = { ...options.ports };
    this.advertisedHost = options.advertisedHost;
    this.advertisedTls = options.advertisedTls;
    const { key, cert, clientCa } = options.tls;
    this.#trust = { ca: clientCa, minVersion: MIN_TLS_VERSION };
    const tls = createTlsServer({
      key,
      cert,
      ...this.#trust,
      requestCert: clientCa !== undefined,
      // `isTrustedClient` decides, before anything is read.
      rejectUnauthorized: false,
      handshakeTimeout: EDGE_LIMITS.connectMs,
    });
    tls.on('secureConnection', (socket) => {
      if (clientCa === undefined || isTrustedClient(socket, clientCa)) this.#accept('tls', socket);
      else socket.on('error', awaitClose).destroy();
    });
    tls.on('tlsClientError', (_error, socket) => socket.destroy());
    this.#tlsServer = tls;
    this.#tlsClient = new TlsClient({ key, cert });
    this.#tls = this.#listener(tls);
    this.#tcp = this.#listener(createServer((socket) => this.#accept('tcp', socket)));
    this.#udp = new UdpTransport(environment, options.host);
    this.#dialler = new Dialler(environment, (hop) => options.dial(hop), this.#udp, this.#tlsClient);
    this.upgrade = webSocketUpgrader(environment, this.#connections);
    this.carry = webSocketCarrier(environment, this.#connections);
  }

  get connections(): number {
    return this.#connections.size + this.#dialler.size;
  }

  async listen(): Promise<void> {
    const { ports } = this;
    ports.udp = await this.#udp.listen(ports.udp);
    ports.tcp = await this.#tcp.listen(this.#host, ports.tcp);
    ports.tls = await this.#tls.listen(this.#host, ports.tls);
  }

  shed(): void {
    this.#connections.shed();
  }

  adopt(socket: Socket): void {
    this.#tlsServer.emit('connection', socket);
  }

  useCertificate({ key, cert }: { key: string; cert: string }): void {
    this.#tlsServer.setSecureContext({ key, cert, ...this.#trust });
    this.#tlsClient.useCertificate({ key, cert });
  }

  accepted(transport: Transport, address: string, port: number): Flow | undefined {
    if (transport !== 'udp') return this.#connections.get(flowKey(transport, address, port));
    return this.#udp.canReach(address) ? new DatagramFlow(this.#udp, address, port, false) : undefined;
  }

  dial(hop: Hop): Flow {
    return this.#dialler.flowTo(hop);
  }

  async close(): Promise<void> {
    this.#dialler.close();
    this.#connections.close();
    await Promise.all([this.#udp.close(), this.#tcp.close(), this.#tls.close()]);
  }

  #listener(server: Server): Listener {
    server.maxConnections = EDGE_LIMITS.connections;
    this.#environment.guard?.pending.guardServer(server);
    return new Listener(server, this.#environment.onBug);
  }

  #accept(transport: 'tcp' | 'tls', socket: Socket): void {
    const host = plainAddress(socket.remoteAddress ?? '');
    const port = socket.remotePort;
    if (!port || !this.#connections.hasRoomFor(host)) {
      socket.on('error', awaitClose).destroy();
      return;
    }
    const peer = { transport, host, port, dialled: false };
    const flow: StreamFlow = new StreamFlow(this.#environment, peer, () => this.#connections.remove(flow));
    this.#connections.add(flow);
    flow.attach(socket);
    flow.ready();
  }
}
