/** Honest calls beside each flood, against a server with its public limits. `docs/performance.md` has the method. */
import { once } from 'node:events';
import { get } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ROUTES } from '../../shared/api/home.ts';
import { EDGE_LIMITS } from '../../shared/base/limits.ts';
import { drive, warmUp } from '../generator/drive.ts';
import { Phone } from '../generator/phone.ts';
import { withSetup } from '../generator/setup.ts';
import { summarize } from '../statistics.ts';
import { FLOODS } from './testing/floods.ts';
import { addresses, openPublicDomain, print } from './testing/public-domain.ts';

const [FLOOD_SECONDS, QUIET_SECONDS] = [15, 3];
/** Of each of the two kinds of honest call. */
const CALLS_A_SECOND = 10;
const [HONEST, FLOODERS] = [addresses(1, 20), addresses(2, 4)];

test.each(Object.keys(FLOODS))('honest calls go through beside a flood of %s', (name) =>
  withSetup({}, async (setup) => {
    const site = await openPublicDomain(setup, 200);
    const lasting = [];
    for (const transport of ['wss', 'tls', 'udp']) lasting.push(...(await site.phones(transport, HONEST)));

    const registered = (sender, target, index) => lasting[index % lasting.length].call(sender, target);

    /** Asks the API as its device, connects and registers, and then calls. */
    async function newcomer(sender, target, index) {
      const localAddress = HONEST[index % HONEST.length];
      const { username, password } = sender.device;
      const { url, ca } = site.home;
      const options = { method: 'POST', auth: `${username}:${password}`, ca, localAddress, agent: false };
      const [response] = await once(get(url + ROUTES.tickets, options), 'response');
      if (response.resume().statusCode !== 200) throw new Error(`${response.statusCode} from the API`);
      const phone = await Phone.open(site.access(['wss', 'tls', 'tcp'][index % 3], localAddress));
      const calling = phone.register(sender).then(() => phone.call(sender, target));
      return calling.finally(() => phone.close());
    }

    async function prepare(seconds) {
      const count = seconds * CALLS_A_SECOND;
      const jobsOf = async (kind) => {
        const [senders, targets] = [await site.senders(count), await site.targets(count)];
        return senders.map((sender, index) => () => kind(sender, targets[index], index));
      };
      return [await jobsOf(registered), await jobsOf(newcomer)];
    }
    const place = (kinds) => Promise.all(kinds.map((jobs) => drive(setup, jobs, { rate: CALLS_A_SECOND })));

    await warmUp(setup, (await prepare(10)).flat());
    const quiet = await place(await prepare(QUIET_SECONDS));
    const calls = await prepare(FLOOD_SECONDS);
    const flood = await FLOODS[name](setup, site, FLOODERS);
    const [memory, cpuMs] = [await site.host.ask('residentBytes'), await site.host.cpuMs()];

    const stop = new AbortController();
    const start = performance.now();
    const flooding = flood(AbortSignal.any([stop.signal, setup.signal]));
    const beside = await place(calls).finally(() => stop.abort());
    const seconds = (performance.now() - start) / 1000;
    const cores = ((await site.host.cpuMs()) - cpuMs) / 1000 / seconds;
    const grownMB = ((await site.host.ask('residentBytes')) - memory) / 1e6;
    await sleep(1000);

    const delays = (kind, index) => {
      const { mean, p99 } = summarize(beside[index].delaysMs);
      const { calls, failures } = beside[index];
      return {
        [kind]: calls,
        failed: failures.length,
        'ms to ring: quiet': summarize(quiet[index].delaysMs).mean,
        mean,
        p99,
      };
    };
    print(`A flood of ${name}`, [
      { 'a second': (await flooding) / seconds, 'sockets left': flood.open?.size ?? 0, cores, grownMB },
      ...['registered', 'newcomers'].map(delays),
    ]);
    expect(beside.flatMap((run) => run.failures)).toEqual([]);
    expect(flood.open?.size ?? 0).toBeLessThanOrEqual(EDGE_LIMITS.strangers);
  }),
);
