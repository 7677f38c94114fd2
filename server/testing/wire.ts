import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { vi } from 'vitest';
import WebSocket from 'ws';
import { headerValue, headerValues, parseMessage, StreamFramer } from '../sip/edge/index.ts';

const HOST = '127.0.0.1';

/** `client` holds further options for TLS and WebSocket. */
async function open({ ports, ca, client, path = '/sip' }, { transport, localAddress, channel }, receive) {
  if (channel) {
    channel.onSip = (text) => receive(Buffer.from(text));
    return { send: (text) => channel.sendSip(text), close: () => channel.close() };
  }
  if (transport === 'udp') {
    const socket = createSocket('udp4').on('message', receive);
    socket.connect(ports.sip, HOST);
    await once(socket, 'connect');
    return { send: (text) => socket.send(text), close: () => socket.close() };
  }
  if (transport.startsWith('ws')) {
    const port = transport === 'ws' ? ports.http : ports.https;
    const socket = new WebSocket(`${transport}://${HOST}:${port}${path}`, 'sip', { ca, ...client }).on(
      'message',
      receive,
    );
    await once(socket, 'open');
    const closed = new Promise((resolve) => socket.once('close', resolve));
    return { send: (text) => socket.send(text), close: () => socket.terminate(), closed };
  }
  const socket =
    transport === 'tls'
      ? tls.connect(ports.sips, HOST, { ca, ...client })
      : net.connect({ port: ports.sip, host: HOST, localAddress });
  const framer = new StreamFramer({ message: receive, ping() {} });
  await once(socket.setNoDelay(), transport === 'tls' ? 'secureConnect' : 'connect');
  socket.on('data', (chunk) => framer.push(chunk)).on('error', () => {});
  return { send: (text) => socket.write(text), close: () => socket.destroy() };
}

/** A socket to a domain, and the SIP messages that have come over it. */
export async function connectWire(home, options) {
  const seen = [];
  const taken = new Set();
  const socket = await open(home, options, (bytes) => {
    const message = parseMessage(bytes);
    const get = (name) => headerValue(message.headers, name);
    seen.push({
      ...message,
      text: bytes.toString(),
      get,
      all: (name) => headerValues(message.headers, name),
    });
  });
  let closed = false;
  return {
    seen,
    send: socket.send,
    /** Resolves when a WebSocket has closed. */
    closed: socket.closed,
    /** The first matching message that no earlier call has taken. */
    next: (matches) =>
      vi.waitFor(
        () => {
          const message = seen.find((candidate) => !taken.has(candidate) && matches(candidate));
          if (!message) throw new Error(`Not among ${seen.map((m) => m.status ?? m.method)}`);
          taken.add(message);
          return message;
        },
        { timeout: 10_000, interval: 5 },
      ),
    close() {
      if (!closed) socket.close();
      closed = true;
    },
  };
}
