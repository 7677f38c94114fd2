/** Calls in bulk. Sealing is done ahead, and a call that is shed leaves its unspent target to the next. */
import { drive } from '../../generator/drive.ts';
import { pickFrom } from '../../generator/traffic.ts';

export const SHED = '503 in place of a challenge, Retry-After 1';

export async function openDialler(setup, site) {
  const senders = await site.senders(site.home.devices.length);
  const targets = [];
  let turn = 0;
  const sender = () => senders[turn++ % senders.length];
  const stock = async (count) => targets.push(...(await site.targets(Math.max(0, count - targets.length))));

  function call(phones) {
    const target = targets.pop();
    const calling = pickFrom(phones).call(sender(), target);
    calling.catch(({ message }) => message === SHED && targets.push(target));
    return calling;
  }

  return {
    sender,
    stock,
    connect: (phones) => pickFrom(phones).connect(sender(), targets.pop()),

    /** So many calls, with `queue` of them in flight. */
    async saturate(phones, count, queue) {
      await stock(count);
      const jobs = Array(count).fill(() => call(phones));
      const { failures } = await drive(setup, jobs, { queue });
      if (failures.length > 0) throw new Error(`${failures.length} calls failed: ${failures[0]}`);
    },

    /** Calls at a rate, whatever becomes of them. Resolves once the last is sent. Times are from the start. */
    async offer(phones, rate, seconds) {
      const calls = [];
      const start = performance.now();
      const jobs = Array.from({ length: Math.round(rate * seconds) }, (_, index) => async () => {
        const due = (index * 1000) / rate;
        const outcome = call(phones).then(
          (rang) => ({ due, delay: rang - start - due, ended: performance.now() - start }),
          ({ message }) => ({ due, failure: message }),
        );
        calls.push(outcome);
      });
      const sent = await drive(setup, jobs, { rate });
      return { rate: jobs.length / sent.seconds, calls: Promise.all(calls) };
    },
  };
}
