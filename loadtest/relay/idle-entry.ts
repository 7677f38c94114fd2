/** The memory of an entry whose clients do nothing but keep their channels alive. */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';
import { WebSocket } from 'ws';
import { CHANNEL_PROTOCOL, channelUrlOf } from '../../shared/api/entry.ts';
import { ROUTES } from '../../shared/api/home.ts';
import { Channel } from '../../shared/entry/channel.ts';
import { drive } from '../generator/drive.ts';
import { startEntry } from '../generator/entry.ts';
import { LoadTestError } from '../generator/errors.ts';
import { startHost } from '../generator/host.ts';
import { withSetup } from '../generator/setup.ts';
import type { ScenarioOptions } from '../scenario.ts';
import { mean } from '../statistics.ts';
import type { IdleEntry } from './result.ts';

/** As the client sends them (RFC 5626 section 4.4.1). */
const [PING, PING_MS] = ['\r\n\r\n', 5000];

const READINGS = 4;

export const canReadMemory = (): boolean => existsSync('/proc/self/status');

/** Of the whole process, as an operator would see it. No garbage collection is forced. */
async function megabytesOf(pid: number): Promise<number> {
  const [, kibibytes] = /^VmRSS:\s*(\d+)/m.exec(await readFile(`/proc/${pid}/status`, 'utf8')) ?? [];
  return (Number(kibibytes) * 1024) / 1e6;
}

export const measureIdleEntry = (options: ScenarioOptions): Promise<IdleEntry> =>
  withSetup(options, async (setup) => {
    const [clients, pings] = options.quick ? [100, 0] : [2000, 6];
    options.progress(`Connecting ${clients} idle clients through an entry`);
    const host = await startHost(setup);
    await host.start({ name: 'idle.test', accounts: 1, keyType: 'ecdsa' });
    const { url, ca, home, pid } = await startEntry(setup, host);
    const emptyMegabytes = await megabytesOf(pid);

    const trust = { secureContext: createSecureContext({ ca }) } as WebSocket.ClientOptions;
    const channels: Channel[] = [];
    setup.defer(() => {
      for (const channel of channels) channel.close();
    });
    async function connect() {
      const channel = new Channel(
        new WebSocket(channelUrlOf(url, home.domain), CHANNEL_PROTOCOL, trust),
        home,
      );
      channels.push(channel);
      const pinging = setInterval(() => channel.sendSip(PING), PING_MS);
      channel.closed.addEventListener('abort', () => clearInterval(pinging));
      await channel.ask({ method: 'GET', path: ROUTES.service });
      return performance.now();
    }
    await drive(setup, Array(clients).fill(connect), { queue: 20 });
    await sleep(pings * PING_MS, undefined, { signal: setup.signal });
    const readings: number[] = [];
    while (readings.length < READINGS) {
      await sleep(options.quick ? 0 : PING_MS, undefined, { signal: setup.signal });
      readings.push(await megabytesOf(pid));
    }

    const lost = channels.filter(({ closed }) => closed.aborted).length;
    if (lost > 0) {
      const remedy = `Let a process open ${3 * clients} files (ulimit -n), or use --quick`;
      throw new LoadTestError('refused', `${lost} idle clients lost their channels. ${remedy}.`);
    }
    return { clients, emptyMegabytes, megabytes: mean(readings), readings };
  });
