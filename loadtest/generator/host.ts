import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { builtPath } from '../../server/app/index.ts';
import { sum } from '../statistics.ts';
import { LoadTestError } from './errors.ts';
import { type Home, visit } from './home.ts';
import type { Commands, DomainSettings } from './host-process.ts';
import type { TestSetup } from './setup.ts';

export const LOOPBACK = '127.0.0.1';

/** Something whose CPU time can be read, in milliseconds since it began. */
export interface Meter {
  cpuMs(): Promise<number>;
}

export interface Host extends Meter {
  pid: number | undefined;
  /** One question at a time. */
  ask<Name extends keyof Commands>(
    name: Name,
    ...argument: Parameters<Commands[Name]>
  ): Promise<Awaited<ReturnType<Commands[Name]>>>;
  start(settings: DomainSettings): Promise<Home>;
}

/** Starts a server process of the built product, or of the one in `dist`, as yet without a domain. */
export async function startHost(setup: TestSetup, dist = builtPath('')): Promise<Host> {
  setup.signal.throwIfAborted();
  const child = fork(join(dist, 'loadtest/generator/host-process.js'), {
    execArgv: ['--expose-gc'],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const exited = new Promise((resolve) => child.once('exit', resolve));
  const died = () =>
    setup.fail(new LoadTestError('server_failed', 'A server under test has stopped. Its log is above.'));
  child.on('exit', died).on('error', died);
  setup.defer(() => {
    child.off('exit', died);
    if (child.connected) child.disconnect();
    return exited;
  });

  const answer = async () => (await once(child, 'message', { signal: setup.signal }))[0].result;
  const ask: Host['ask'] = (name, ...argument) => {
    child.send([name, ...argument]);
    return answer();
  };
  await answer();
  return {
    pid: child.pid,
    ask,
    cpuMs: () => ask('cpuMs'),
    async start(settings) {
      const { ports, ca, devices } = await ask('start', settings);
      const home = await visit({ url: `https://${LOOPBACK}:${ports.https}`, ca, devices });
      return { ...home, ports: { ...home.ports, udp: ports.sip, tcp: ports.sip, ws: ports.http } };
    },
  };
}

/** The CPU time of several processes together. */
export const together = (meters: Meter[]): Meter => ({
  cpuMs: async () => sum(await Promise.all(meters.map((meter) => meter.cpuMs()))),
});
