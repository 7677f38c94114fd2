/** What each mode costs beside plain calls, from interleaved rounds. */
import { generateKeyPairSync, privateDecrypt, publicEncrypt } from 'node:crypto';
import { DEFAULT_MODE, type Mode } from '../../shared/sealed-id/modes.ts';
import { failureNotes, type MeteredRun, measure } from '../generator/drive.ts';
import { atMost, type Goal, type ScenarioOptions } from '../scenario.ts';
import { differences, estimate, interleave, mean, ratio } from '../statistics.ts';
import type { Fixture } from './fixture.ts';
import type { ModeCost } from './result.ts';

/** The paper's smallest. */
const QUEUE = 100;

/** The mean delays with 1,000 calls queued, in milliseconds: the last rows of PrivaSIP's tables 2 to 7. */
const PAPER_DELAYS: Record<Mode, number> = {
  plain: 1049.62,
  'privasip1-rsa': 1209.43,
  'privasip1-ecies': 1019.43,
  'privasip1-aes': 936.5,
  'privasip2-rsa': 1749.49,
  'privasip2-ecies': 1378.73,
};
/** In the paper's worst case (section 5), by the caller's home and by the callee's. Sotto makes one at each. */
const PAPER_DECRYPTIONS = [4, 2] as const;

type Rounds = Map<Mode, MeteredRun[]>;

const cpuOf = (rounds: Rounds, mode: Mode) => (rounds.get(mode) ?? []).map((run) => run.cpuMsPerCall);
const delaysOf = (rounds: Rounds, mode: Mode) => (rounds.get(mode) ?? []).map((run) => mean(run.delaysMs));

function costsOf({ meter, modes }: Fixture, rounds: Rounds): ModeCost[] {
  return modes.map((mode) => ({
    mode,
    cpuMsPerCall: meter ? estimate(cpuOf(rounds, mode)) : null,
    cpuRatio: meter ? ratio(cpuOf(rounds, mode), cpuOf(rounds, 'plain')) : null,
    delayMs: estimate(delaysOf(rounds, mode)),
    delayRatio: ratio(delaysOf(rounds, mode), delaysOf(rounds, 'plain')),
    paperDelayRatio: PAPER_DELAYS[mode] / PAPER_DELAYS.plain,
  }));
}

const runRound = async ({ setup, meter, traffic }: Fixture, mode: Mode, quick: boolean) =>
  measure(setup, meter, await traffic.calls(quick ? QUEUE : 2 * QUEUE, mode), { queue: QUEUE });

/** Gives a function that times RSA-OAEP decryptions with nothing around them, in milliseconds of CPU each. */
function bareDecryption(): () => number {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const sealed = publicEncrypt({ key: publicKey, oaepHash: 'sha256' }, Buffer.alloc(70));
  const times = 100;
  return () => {
    const before = process.cpuUsage();
    for (let done = 0; done < times; done++) privateDecrypt({ key: privateKey, oaepHash: 'sha256' }, sealed);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / times;
  };
}

export async function measureModes(stage: Fixture, { quick, progress }: ScenarioOptions) {
  if (!stage.modes.includes('plain')) {
    return { modes: [], goals: [], notes: ['The server allows no plain calls, so there are no ratios.'] };
  }
  const count = quick ? 3 : 96;
  const timeDecryption = bareDecryption();
  const twoDecryptions: number[] = [];
  const rounds = await interleave(stage.modes, count, async (mode, round) => {
    progress(`Modes, round ${round + 1} of ${count}: ${mode}`);
    const run = await runRound(stage, mode, quick);
    if (mode === 'privasip2-rsa') twoDecryptions.push(2 * timeDecryption());
    return run;
  });
  const modes = costsOf(stage, rounds);
  const goals = modes.flatMap(goalsOf);
  if (stage.meter) {
    const added = differences(cpuOf(rounds, 'privasip2-rsa'), cpuOf(rounds, 'plain'));
    const name = 'CPU that privasip2-rsa adds, against its two bare decryptions';
    goals.push(atMost(1.25, name, ratio(added, twoDecryptions), 'the paper: 1.67 times plain in delay'));
  }
  const method = `Modes are compared in ${count} interleaved rounds with ${QUEUE} calls in flight.`;
  return { modes, goals, notes: [method, ...failureNotes('Modes', [...rounds.values()].flat())] };
}

function goalsOf({ mode, cpuRatio, delayRatio, paperDelayRatio }: ModeCost): Goal[] {
  const comparison = `the paper: ${paperDelayRatio.toFixed(2)} in delay`;
  return Object.entries({ 'CPU per call': cpuRatio, 'mean delay': delayRatio }).flatMap(
    ([what, measured]) => {
      const name = `${mode} against plain, ${what}`;
      return measured && mode === DEFAULT_MODE ? [atMost(1.05, name, measured, comparison)] : [];
    },
  );
}

export async function measureWorstCase(stage: Fixture, { quick, progress }: ScenarioOptions) {
  const { hosts } = stage;
  if (!hosts) return { worstCase: [], notes: [] };
  const decrypt = ([home, other]: readonly [number, number]) =>
    Promise.all([hosts[0].ask('setDecryptions', home), hosts[1].ask('setDecryptions', other)]);
  const count = quick ? 2 : 5;
  await decrypt(PAPER_DECRYPTIONS);
  const rounds = await interleave(stage.modes, count, (mode, round) => {
    progress(`Worst case, round ${round + 1} of ${count}: ${mode}`);
    return runRound(stage, mode, quick);
  });
  await decrypt([1, 1]);
  const method =
    "In the worst case, the paper's proxies decrypt four times at the caller's home and twice at the callee's. " +
    'Sotto refuses a request whose fields hold different pseudonyms, so the servers of the load test repeat each ' +
    'decryption that often. No client and no setting can make a real server do so.';
  const notes = [method, ...failureNotes('Worst case', [...rounds.values()].flat())];
  return { worstCase: costsOf(stage, rounds), notes };
}
