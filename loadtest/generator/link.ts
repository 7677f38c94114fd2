/** One socket to a SIP server, over any transport. */
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import WebSocket from 'ws';
import { StreamFramer } from '../../server/app/index.ts';
import { ROUTES } from '../../shared/api/home.ts';

export type Transport = 'udp' | 'tcp' | 'tls' | 'ws' | 'wss';

const CONNECT_MS = 15_000;

export interface Access {
  transport: Transport;
  host: string;
  port: number;
  /** The address to send from, if not the system's choice. */
  localAddress?: string | undefined;
  /** The authorities to trust, and the client's own certificate if it has one. */
  context: tls.SecureContext;
  /** A TLS session to resume. If the server makes a full handshake instead, the link does not open. */
  session?: Buffer | undefined;
}

export interface Link {
  /** `host:port` of this end. */
  address: string;
  /** The server's latest offer to resume. */
  session(): Buffer | undefined;
  send(text: string): void;
  close(): void;
}

export interface Receiver {
  message(bytes: Buffer): void;
  closed(): void;
}

const hostPort = (host = '', port = 0) => `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;

export const openLink = (access: Access, receiver: Receiver): Promise<Link> =>
  (access.transport === 'udp' ? openDatagrams : openStream)(access, receiver);

async function openDatagrams({ host, port, localAddress = host }: Access, receiver: Receiver): Promise<Link> {
  const socket = createSocket('udp4').on('message', receiver.message).on('error', receiver.closed);
  await once(socket.bind(0, localAddress), 'listening');
  socket.connect(port, host);
  await once(socket, 'connect');
  return {
    address: hostPort(localAddress, socket.address().port),
    session: () => undefined,
    send: (text) => socket.send(text),
    close: () => socket.close(),
  };
}

async function openStream(access: Access, receiver: Receiver): Promise<Link> {
  const { transport, host, port, context: secureContext } = access;
  const secure = transport === 'tls' || transport === 'wss';
  const servername = net.isIP(host) ? undefined : host;
  const ends = { host, port, ...(access.localAddress && { localAddress: access.localAddress }) };
  const socket = secure
    ? tls.connect({ ...ends, servername, secureContext, session: access.session })
    : net.connect(ends);
  let session: Buffer | undefined;
  socket.on('session', (offered: Buffer) => {
    session = offered;
  });
  socket.setNoDelay().on('error', receiver.closed).on('close', receiver.closed);
  const deadline = setTimeout(() => socket.destroy(new Error('no connection in time')), CONNECT_MS);
  try {
    await once(socket, secure ? 'secureConnect' : 'connect');
    if (access.session && !(socket as tls.TLSSocket).isSessionReused()) throw new Error('not resumed');
    return {
      address: hostPort(socket.localAddress, socket.localPort),
      session: () => session,
      send: transport.startsWith('ws') ? await upgrade(socket, access, receiver) : frame(socket, receiver),
      close: () => socket.destroy(),
    };
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(deadline);
  }
}

function frame(socket: net.Socket, { message }: Receiver): Link['send'] {
  const framer = new StreamFramer({ message, ping() {} });
  socket.on('data', (chunk: Buffer) => {
    try {
      framer.push(chunk);
    } catch (error) {
      socket.destroy(error as Error);
    }
  });
  return (text) => socket.write(text);
}

/** RFC 7118, on a socket that is already connected. */
async function upgrade(
  socket: net.Socket,
  { host, port }: Access,
  receiver: Receiver,
): Promise<Link['send']> {
  const options = { createConnection: () => socket, perMessageDeflate: false };
  const webSocket = new WebSocket(`ws://${hostPort(host, port)}${ROUTES.sip}`, 'sip', options);
  await once(webSocket.on('message', receiver.message).on('error', receiver.closed), 'open');
  return (text) => webSocket.send(text);
}
