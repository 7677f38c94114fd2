/** A public domain in a process of its own, and honest phones at addresses that no limit spares. */
import { DEFAULT_MODE } from '../../../shared/sealed-id/modes.ts';
import { startHost } from '../../generator/host.ts';
import { sealSenders, sealTarget } from '../../generator/pseudonyms.ts';
import { accessOf, openPhone, pickFrom, registerCallees } from '../../generator/traffic.ts';

/** No rate applies to this one. It is for the callees, and for finding the peak. */
export const EXEMPT = '127.0.0.1';
const SECTIONS = `[public]\nhost = "127.0.0.1"\nbind = "127.0.0.1"\n[limits]\nexempt = ["${EXEMPT}"]\n`;

export const addresses = (subnet, count) =>
  Array.from({ length: count }, (_, index) => `127.0.${subnet}.${index + 2}`);

export async function openPublicDomain(setup, accounts) {
  const host = await startHost(setup);
  const home = await host.start({ name: 'minitrue.test', accounts, sections: SECTIONS });
  const { users } = await registerCallees(setup, { home, transport: 'wss' }, DEFAULT_MODE);
  const { context } = accessOf({ home, transport: 'wss' });
  const access = (transport, localAddress) => ({
    transport,
    localAddress,
    context,
    host: home.host,
    port: home.ports[transport],
  });
  // In turn, so that no device reaches its quota of calls.
  let turn = 0;
  const senders = (count) =>
    sealSenders(home, DEFAULT_MODE, count, () => home.devices[turn++ % home.devices.length]);

  return {
    host,
    home,
    access,
    senders,
    targets: (count) =>
      Promise.all(Array.from({ length: count }, () => sealTarget(home, DEFAULT_MODE, pickFrom(users)))),

    /** A registered phone at each address. */
    async phones(transport, from) {
      const phones = [];
      for (const [index, sender] of (await senders(from.length)).entries()) {
        phones.push(await openPhone(setup, access(transport, from[index])));
        await phones[index].register(sender);
      }
      return phones;
    },
  };
}

export const print = (title, rows) => {
  const lines = rows.map((row) =>
    Object.entries(row)
      .map(([name, value]) => `${name} ${typeof value === 'number' ? Number(value.toPrecision(3)) : value}`)
      .join(', '),
  );
  process.stdout.write(`${title}\n  ${lines.join('\n  ')}\n`);
};
