/** The memory that a registered browser takes while it does nothing. */
import { DEFAULT_MODE } from '../../shared/sealed-id/modes.ts';
import { drive } from '../generator/drive.ts';
import { LoadTestError } from '../generator/errors.ts';
import { startHost } from '../generator/host.ts';
import { sealSenders } from '../generator/pseudonyms.ts';
import type { TestSetup } from '../generator/setup.ts';
import { accessOf, openPhone } from '../generator/traffic.ts';
import type { ScenarioOptions } from '../scenario.ts';

/** They connect first, so that what the server allocates once is not put down to the others. */
const FIRST_CLIENTS = 200;

export async function measureIdle(setup: TestSetup, { quick, progress }: ScenarioOptions) {
  const clients = quick ? 800 : 10_000;
  progress(`Registering ${clients} idle clients`);
  const host = await startHost(setup);
  const home = await host.start({ name: 'idle.test', accounts: FIRST_CLIENTS + clients, keyType: 'ecdsa' });
  const access = accessOf({ home, transport: 'wss' });
  const devices = home.devices.values();

  async function residentAfter(count: number): Promise<number> {
    const senders = await sealSenders(home, DEFAULT_MODE, count, () => devices.next().value as never);
    const jobs = senders.map((sender) => async () => {
      await (await openPhone(setup, access)).register(sender);
      return performance.now();
    });
    const { failures } = await drive(setup, jobs, { queue: 20 });
    if (failures.length > 0) {
      const remedy = `Let a process open ${2 * clients} files (ulimit -n), or use --quick`;
      throw new LoadTestError('refused', `${failures.length} idle clients could not register. ${remedy}.`);
    }
    return host.ask('residentBytes');
  }

  const base = await residentAfter(FIRST_CLIENTS);
  const kilobytesEach = ((await residentAfter(clients)) - base) / clients / 1000;
  return { clients, kilobytesEach, baseMegabytes: base / 1e6 };
}
