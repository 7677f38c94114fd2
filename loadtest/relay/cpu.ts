/**
 * CPU time for each packet. A hundred allocations send 200 bytes in turn to a peer that sends them back,
 * so every process passes each packet on twice. Refreshes and heartbeats count as cost, not as packets.
 */
import { randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import {
  allocate,
  Closers,
  type Defer,
  type Endpoint,
  mintTurnCredential,
  overUdp,
} from '../../server/app/index.ts';
import { LOOPBACK } from '../generator/host.ts';
import type { ScenarioOptions } from '../scenario.ts';
import { estimate, interleave, mean, ratio, summarize } from '../statistics.ts';
import { type CpuRow, ROLES } from './result.ts';
import { type Server, startCoturn, startRelays } from './servers.ts';

const ALLOCATIONS = 100;
const PACKET_BYTES = 200;
/** Packets that come singly leave nothing to batch: the worst case. */
const LOADS = [
  { load: 'singly', packetsPerSecond: 2500, burst: 1 },
  { load: 'in fives', packetsPerSecond: 5000, burst: 5 },
];
type Load = (typeof LOADS)[number];

function stampedPacket(): Buffer {
  const packet = Buffer.alloc(PACKET_BYTES);
  packet.writeDoubleBE(performance.now());
  return packet;
}

async function startEcho(defer: Defer): Promise<Endpoint> {
  const echo = createSocket({ type: 'udp4', recvBufferSize: 1 << 20 }).bind(0, LOOPBACK);
  defer(() => echo.close());
  echo.on('message', (packet, from) => echo.send(packet, from.port, from.address));
  await once(echo, 'listening');
  return { host: LOOPBACK, port: echo.address().port };
}

/** Gives a function that runs one round against `server`. */
async function connect(server: Server, secret: string, peer: Endpoint, defer: Defer) {
  const clients: Awaited<ReturnType<typeof allocate>>[] = [];
  let roundTripsMs: number[] = [];
  while (clients.length < ALLOCATIONS) {
    const grant = { secret, exit: 'exit', outside: true, expires: Math.ceil(Date.now() / 1000) + 3600 };
    const client = await allocate(overUdp(server.turn), mintTurnCredential(grant));
    defer(client.close);
    client.onData = (packet) => roundTripsMs.push(performance.now() - packet.readDoubleBE());
    await client.bind(peer);
    clients.push(client);
  }
  const never = new Int32Array(new SharedArrayBuffer(4));

  return async ({ packetsPerSecond, burst }: Load, seconds: number) => {
    const [before, total] = [await server.cpu(), Math.round(packetsPerSecond * seconds)];
    const start = performance.now();
    roundTripsMs = [];
    for (let sent = 0; sent < total; ) {
      // A timer cannot wait for less than a millisecond, and spinning would take a core.
      Atomics.wait(never, 0, 0, start + (1000 * sent) / packetsPerSecond - performance.now());
      for (let i = 0; i < burst; i++) clients[sent++ % ALLOCATIONS]?.send(stampedPacket());
      await setImmediate();
    }
    for (let waits = 0; roundTripsMs.length < total && waits < 100; waits++) await sleep(2);
    const returned = roundTripsMs.length;
    const cpu = (await server.cpu()).map((after, i) => (after - (before[i] as number)) / (2 * returned));
    return { cpu, delivered: returned / total, roundTripMs: summarize(roundTripsMs).p50 };
  };
}

export async function measureCpu(
  { quick, progress, signal }: ScenarioOptions,
  withCoturn: boolean,
): Promise<CpuRow[]> {
  const [rounds, seconds] = quick ? [3, 0.3] : [12, 1];
  const { defer, close } = new Closers();
  try {
    progress(`Making ${ALLOCATIONS} allocations`);
    const [secret, peer] = [randomBytes(16).toString('hex'), await startEcho(defer)];
    const sotto = await connect(await startRelays(secret, ALLOCATIONS, defer), secret, peer, defer);
    const coturn = withCoturn
      ? await connect(await startCoturn(secret, defer), secret, peer, defer)
      : undefined;
    const sides = coturn ? [sotto, coturn] : [sotto];

    const rows: CpuRow[] = [];
    for (const load of LOADS) {
      progress(`CPU for packets that come ${load.load}`);
      for (const warmUp of sides) await warmUp(load, seconds / 2);
      const results = await interleave(sides, rounds, (run) => {
        signal?.throwIfAborted();
        return run(load, seconds);
      });
      const cpuOf = (side: typeof sotto, index = 0) =>
        results.get(side)?.map(({ cpu }) => cpu[index] as number) ?? [];
      const serviceOf = (side: typeof sotto) => ({
        delivered: mean(results.get(side)?.map(({ delivered }) => delivered) ?? []),
        roundTripMs: mean(results.get(side)?.map(({ roundTripMs }) => roundTripMs) ?? []),
      });
      const roles = ROLES.map((role, i) => [
        role,
        { cpu: estimate(cpuOf(sotto, i)), ofCoturn: coturn ? ratio(cpuOf(sotto, i), cpuOf(coturn)) : null },
      ]);
      rows.push({
        load: load.load,
        packetsPerSecond: load.packetsPerSecond,
        ...serviceOf(sotto),
        roles: Object.fromEntries(roles),
        coturn: coturn ? { cpu: estimate(cpuOf(coturn)), ...serviceOf(coturn) } : null,
      });
    }
    return rows;
  } finally {
    await close();
  }
}
