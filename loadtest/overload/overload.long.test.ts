/** Three times the peak rate, against a server with its public limits. `docs/performance.md` has the method. */
import { execFileSync, spawn } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { EDGE_LIMITS } from '../../shared/base/limits.ts';
import { drive } from '../generator/drive.ts';
import { withSetup } from '../generator/setup.ts';
import { summarize } from '../statistics.ts';
import { openDialler, SHED } from './testing/dialler.ts';
import { addresses, EXEMPT, openPublicDomain, print } from './testing/public-domain.ts';

const [ROUNDS, OVERLOAD_SECONDS, AFTER_SECONDS] = [3, 8, 6];
const [PHONES, RUNNING] = [60, 100];
/** Fewer than the backlog of exempt addresses, which empties in a short pause. So none of these calls is shed. */
const PEAK_CALLS = 1200;
/** Calls in flight. More datagrams would overflow the kernel's buffer, and the generator sends nothing twice. */
const QUEUES = { wss: [100, 200, 400], udp: [25, 50, 100] };
/** A burst of datagrams can overflow that buffer. A real phone would send its own again. */
const MAX_LOST = { wss: 0, udp: 0.05 };
const REFUSALS_A_SECOND = { wss: Infinity, udp: EDGE_LIMITS.statelessRepliesPerSecond };
const isLost = (failure) => failure?.startsWith('no answer to');
/** The target is 0.8. A refusal costs an eighth of a call, so runs fall on both sides of it. */
const MIN_SHARE = 0.7;
/** What the load test takes for a rate that is sustained. */
const RECOVERED_MS = 250;

const pin = (pid, cpu) => execFileSync('taskset', ['--all-tasks', '--cpu-list', '--pid', `${cpu}`, `${pid}`]);

/**
 * Gives the server one CPU and the generator another. Two virtual CPUs are often the threads of one core, where a
 * generator that works harder slows the server down. So a spinner takes whatever time the generator leaves, and the
 * server is as fast at its peak as in overload.
 */
function keepApart(setup, host) {
  const spinner = spawn(process.execPath, [
    '-e',
    'const parent = process.ppid; while (process.ppid === parent) for (let i = 0; i < 1e4; i++) JSON.parse(JSON.stringify(process.versions))',
  ]);
  setPriority(spinner.pid, constants.priority.PRIORITY_LOW);
  setup.defer(() => spinner.kill());
  pin(host.pid, 0);
  for (const { pid } of [process, spinner]) pin(pid, 1);
}

/** The end of the last half second in which a call failed, or the calls were slow on average. */
function recoverySeconds(calls) {
  const halves = Array.from({ length: 2 * AFTER_SECONDS }, (_, half) =>
    calls.filter(({ due }) => Math.floor(due / 500) === half),
  );
  const isBad = (some) =>
    some.some(({ failure }) => failure) || summarize(some.map(({ delay }) => delay)).mean > RECOVERED_MS;
  return (halves.findLastIndex(isBad) + 1) / 2;
}

const mean = (values) => summarize(values).mean;

/** Offers `rate`. In the thick of it half of the running calls are hung up, and every phone registers again. */
async function overload(setup, dialler, phones, rate) {
  await dialler.stock(Math.round((rate / 2) * OVERLOAD_SECONDS + (rate / 6) * AFTER_SECONDS) + RUNNING);
  const hangUps = [];
  while (hangUps.length < RUNNING) hangUps.push((await dialler.connect(phones)).hangUp);
  function meanwhile(acts) {
    const jobs = acts.map((act) => () => act().then(() => performance.now()));
    return drive(setup, jobs, { rate: jobs.length / OVERLOAD_SECONDS });
  }
  const hungUp = meanwhile(hangUps.splice(RUNNING / 2));
  const refreshed = meanwhile(phones.map((phone) => () => phone.register(dialler.sender())));
  const excess = await dialler.offer(phones, rate, OVERLOAD_SECONDS);
  const calm = await dialler.offer(phones, rate / 6, AFTER_SECONDS);
  const recovery = recoverySeconds(await calm.calls);
  const survivors = await drive(setup, hangUps, { queue: 1 });
  const failures = [await hungUp, await refreshed, survivors].flatMap((run) => run.failures);
  return { ...excess, recovery, failures, hangUpsMs: (await hungUp).delaysMs };
}

test.each(['wss', 'udp'])('over %s, three times the peak rate is shed, and the rest goes on', (transport) =>
  withSetup({}, async (setup) => {
    const site = await openPublicDomain(setup, 1000);
    const exempt = await site.phones(transport, Array(PHONES).fill(EXEMPT));
    const phones = await site.phones(transport, addresses(1, PHONES));
    const dialler = await openDialler(setup, site);
    await dialler.saturate(phones, 5000, 20);
    keepApart(setup, site.host);

    /** Calls for each second of the server's CPU, so that time in which it waits for the generator lowers no peak. */
    async function saturate(queue) {
      await Promise.all([dialler.stock(PEAK_CALLS), sleep(200)]);
      const before = await site.host.cpuMs();
      await dialler.saturate(exempt, PEAK_CALLS, queue);
      return (1000 * PEAK_CALLS) / ((await site.host.cpuMs()) - before);
    }
    const tries = [];
    for (const queue of QUEUES[transport]) tries.push({ queue, rate: await saturate(queue) });
    const { queue } = tries.reduce((a, b) => (b.rate > a.rate ? b : a));

    // In turns, because a virtual machine's speed drifts.
    const [peaks, rounds] = [[], []];
    const findPeak = async () => peaks.push(await saturate(queue), await saturate(queue));
    await findPeak();
    while (rounds.length < ROUNDS) {
      rounds.push(await overload(setup, dialler, phones, 3 * mean(peaks)));
      await findPeak();
    }

    const calls = (await Promise.all(rounds.map((round) => round.calls))).flat();
    const good = calls.filter(({ failure }) => !failure);
    const seconds = await Promise.all(
      rounds.map(async (round) => Math.max(...(await round.calls).map(({ ended = 0 }) => ended)) / 1000),
    );
    const completed = good.length / ROUNDS / mean(seconds);
    const [multiple, share] = [mean(rounds.map(({ rate }) => rate)) / mean(peaks), completed / mean(peaks)];
    const lost = calls.filter(({ failure }) => isLost(failure)).length / calls.length;
    const recovery = Math.max(...rounds.map((round) => round.recovery));
    const rings = summarize(good.map(({ delay }) => delay));
    print(`Overload over ${transport}`, [
      { 'in flight': queue, peak: mean(peaks), lowest: Math.min(...peaks), highest: Math.max(...peaks) },
      { multiple, completed, share, lost, 'ms to ring: mean': rings.mean, p99: rings.p99 },
      { 'ms to hang up: p99': summarize(rounds.flatMap((round) => round.hangUpsMs)).p99, recovery },
    ]);

    const outcomes = new Set(calls.map(({ failure }) => failure).filter((each) => !isLost(each)));
    expect.soft(outcomes).toEqual(new Set([undefined, SHED]));
    const offered = multiple * mean(peaks);
    const beyondCap = Math.max(0, offered - completed - REFUSALS_A_SECOND[transport]) / offered;
    expect.soft(lost).toBeLessThanOrEqual(MAX_LOST[transport] + beyondCap);
    // Each round offers three times the peak as measured until then.
    expect.soft(multiple).toBeGreaterThan(2.7);
    expect.soft(share).toBeGreaterThan(MIN_SHARE);
    const failures = rounds.flatMap((round) => round.failures);
    expect.soft(failures.filter((each) => !isLost(each))).toEqual([]);
    expect.soft(failures.length).toBeLessThanOrEqual(MAX_LOST[transport] * ROUNDS * (RUNNING + PHONES));
    expect.soft(recovery).toBeLessThan(5);
  }),
);
