import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { createServer, type Server } from 'node:net';

/** Above the ports that browsers refuse, and below those that Linux gives to outgoing connections. */
const RANGE = { first: 20_000, end: 32_768 };
/** `--port-base N` may use every port below N + 100. The one after them is our lock. */
const BLOCK = 100;
const ATTEMPTS = 50;

export interface Ports {
  base: number;
  release(): Promise<void>;
}

/** Reserves `base` to `base + 99` against other test runs. The kernel frees the lock if this one dies. */
export async function reservePorts(): Promise<Ports> {
  const blocks = Math.floor((RANGE.end - RANGE.first) / (BLOCK + 1));
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const base = RANGE.first + randomInt(blocks) * (BLOCK + 1);
    const lock = await listen(base + BLOCK);
    if (!lock) continue;
    if (await areFree(base)) return { base, release: () => close(lock) };
    await close(lock);
  }
  throw new Error(`No block of ${BLOCK} ports is free from ${RANGE.first} to ${RANGE.end}`);
}

async function areFree(base: number): Promise<boolean> {
  for (let port = base; port < base + BLOCK; port++) {
    const probe = await listen(port);
    if (!probe) return false;
    await close(probe);
    if (!(await isFreeForUdp(port))) return false;
  }
  return true;
}

const listen = (port: number) =>
  new Promise<Server | undefined>((resolve) => {
    const server = createServer((socket) => socket.destroy()).unref();
    server.once('error', () => resolve(undefined)).listen(port, '127.0.0.1', () => resolve(server));
  });

const isFreeForUdp = (port: number) =>
  new Promise<boolean>((resolve) => {
    const socket = createSocket('udp4');
    socket.once('error', () => socket.close(() => resolve(false)));
    socket.bind(port, '127.0.0.1', () => socket.close(() => resolve(true)));
  });

const close = (server: Server) => new Promise<void>((resolve) => server.close(() => resolve()));
