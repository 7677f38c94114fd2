// A real edge with a real drachtio-srf application, and peers on real loopback sockets.

import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import tls from 'node:tls';
import Srf from 'drachtio-srf';
import { expect, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { parseMessage, StreamFramer, startEdge } from '../index.ts';
import { selfSigned } from './certificates.ts';
import { kind, wire } from './messages.ts';

export const TRANSPORTS = ['udp', 'tcp', 'tls', 'ws', 'wss'];
export const identity = selfSigned('edge.test');
const trust = { ca: identity.cert, servername: 'edge.test' };

export const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 5 });

export async function listen(server, host = '127.0.0.1') {
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

export function edgeOptions(overrides = {}) {
  return {
    control: { port: 0, secret: 'se|cret' },
    host: '127.0.0.1',
    advertisedHost: 'edge.test',
    ports: { udp: 0, tcp: 0, tls: 0, ws: 0, wss: 0 },
    tls: identity,
    dial: async () => ({ address: '127.0.0.1', ca: [identity.cert] }),
    onError: (error) => expect.soft(error).toBeUndefined(),
    ...overrides,
  };
}

export async function startLive(overrides = {}) {
  const options = edgeOptions(overrides);
  const web = { ws: http.createServer(), wss: https.createServer(identity) };
  for (const name of ['ws', 'wss']) options.ports[name] = await listen(web[name], options.host);
  const edge = await startEdge(options);
  for (const server of Object.values(web)) server.on('upgrade', edge.upgrade);

  const srf = new Srf();
  srf.on('error', () => {});
  srf.connect({ host: '127.0.0.1', port: edge.ports.control, secret: options.control.secret });
  expect((await once(srf, 'connect'))[0]).toBeNull();
  let connected = true;
  const disconnect = () => {
    if (connected) srf.disconnect();
    connected = false;
  };
  onTestFinished(() => {
    disconnect();
    return edge.close();
  });

  /** Sends a request and resolves with its final response. */
  const ask = async (uri, more = {}) => {
    const sent = await srf.request(uri, { method: 'OPTIONS', ...more });
    return (await once(sent, 'response'))[0];
  };
  /** Adds handlers, and waits until the edge has read their routes. */
  const route = async (handlers) => {
    for (const [method, handler] of Object.entries(handlers)) srf[method](handler);
    await ask('sip:nobody@nowhere.invalid;transport=ws');
  };
  const ports = { ...options.ports, ...edge.ports };
  const peer = (transport) => connectPeer(transport, options.host, ports[transport]);
  return { edge, srf, ports, ask, route, peer, disconnect };
}

/** Collects what arrives. `next` takes the first message of a kind, so retransmissions do not disturb a test. */
function inbox(write, close) {
  const peer = {
    messages: [],
    pongs: 0,
    closed: false,
    close,
    send: (message) => write(wire(message)),
    take(bytes) {
      if (bytes.toString() === '\r\n') peer.pongs++;
      else peer.messages.push(parseMessage(bytes));
    },
    next: (wanted, method) =>
      eventually(() => {
        const index = peer.messages.findIndex((m) => kind(m) === wanted && (!method || m.method === method));
        expect(index, `a ${wanted}`).not.toBe(-1);
        return peer.messages.splice(index, 1)[0];
      }),
  };
  onTestFinished(close);
  return peer;
}

export function streamPeer(socket) {
  const peer = inbox(
    (bytes) => socket.write(bytes),
    () => void socket.destroy(),
  );
  const framer = new StreamFramer({ message: peer.take, ping() {} });
  socket.on('data', (chunk) =>
    chunk.length === 2 && !framer.midMessage ? peer.take(chunk) : framer.push(chunk),
  );
  socket.on('error', () => {}).on('close', () => Object.assign(peer, { closed: true }));
  return peer;
}

export async function connectPeer(transport, host, port) {
  if (transport === 'udp') {
    const socket = createSocket(net.isIPv6(host) ? 'udp6' : 'udp4');
    await once(socket.bind(0, host), 'listening');
    const peer = inbox(
      (bytes) => socket.send(bytes, port, host),
      () => void socket.close(),
    );
    socket.on('message', peer.take);
    return Object.assign(peer, { port: socket.address().port });
  }
  if (transport.startsWith('ws')) {
    const socket = new WebSocket(
      `${transport}://${net.isIPv6(host) ? `[${host}]` : host}:${port}/sip`,
      'sip',
      trust,
    );
    const peer = inbox(
      (bytes) => socket.send(bytes),
      () => socket.terminate(),
    );
    socket.on('message', peer.take);
    await once(socket, 'open');
    return peer;
  }
  const socket = transport === 'tls' ? tls.connect({ host, port, ...trust }) : net.connect(port, host);
  await once(socket, transport === 'tls' ? 'secureConnect' : 'connect');
  return streamPeer(socket);
}
