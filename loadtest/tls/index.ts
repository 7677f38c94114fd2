/** The `tls` scenario: what each way of connecting costs a SIP server (Shen et al.), and a model of it. */
import { isDeepStrictEqual } from 'node:util';
import { failureNotes, type MeteredRun, measure, shuffle, warmUp } from '../generator/drive.ts';
import { type TestSetup, withSetup } from '../generator/setup.ts';
import { atMost, judge, type ScenarioOptions } from '../scenario.ts';
import { estimate, interleave, mean, ratio, sum, summarize } from '../statistics.ts';
import { onOwnDomains, onTarget } from './fixture.ts';
import { measureIdle } from './idle.ts';
import { isSecure, type Kind, kind, MIXES, type Mix, nameOf, PACES, RATE, TRANSPORT_KINDS } from './kinds.ts';
import { fitModel, predictMix } from './model.ts';
import type { MixRow, TlsResult, TransportRow } from './result.ts';

const SIZES = { full: { rounds: 10, calls: 80, warmUp: 250 }, quick: { rounds: 3, calls: 40, warmUp: 60 } };

type Rounds = Map<Kind | Mix, MeteredRun[]>;

async function runRounds(setup: TestSetup, { quick, target, progress }: ScenarioOptions): Promise<Rounds> {
  const size = quick ? SIZES.quick : SIZES.full;
  progress(target ? 'Connecting to the target' : 'Starting four domains');
  const stage = await (target ? onTarget(setup, target) : onOwnDomains(setup));
  const blend = async (shares: Mix['shares'], calls: number) =>
    shuffle(
      (await Promise.all(shares.map(([share, of]) => stage.prepare(of, Math.round(share * calls))))).flat(),
    );

  progress('Warming up');
  const everything = stage.kinds.map((of): [number, Kind] => [1, of]);
  await warmUp(setup, await blend(everything, size.warmUp));
  return interleave(
    [...stage.kinds, ...(target ? [] : [...PACES, ...MIXES])],
    size.rounds,
    async (variant, round) => {
      const { name, pace, shares }: Mix =
        'shares' in variant ? variant : { name: nameOf(variant), pace: 1, shares: [[1, variant]] };
      progress(`Transports, round ${round + 1} of ${size.rounds}: ${name}`);
      return measure(setup, stage.meter, await blend(shares, size.calls), { rate: RATE * pace });
    },
  );
}

const runsOf = (rounds: Rounds, wanted: Kind | Mix) =>
  [...rounds].find(([variant]) => isDeepStrictEqual(variant, wanted))?.[1] ?? [];
const cpuOf = (rounds: Rounds, wanted: Kind | Mix) => runsOf(rounds, wanted).map((run) => run.cpuMsPerCall);

function rowOf(rounds: Rounds, of: Kind, own: boolean): TransportRow {
  const runs = runsOf(rounds, of);
  return {
    name: own ? nameOf(of) : nameOf(of).replace(', RSA', ''),
    transport: of.transport,
    connections: of.connections,
    certificate: own && isSecure(of) ? of.certificate : null,
    mutual: of.mutual,
    calls: sum(runs.map((run) => run.calls)),
    failed: sum(runs.map((run) => run.failures.length)),
    delayMs: summarize(runs.flatMap((run) => run.delaysMs)),
    cpuMsPerCall: own ? estimate(cpuOf(rounds, of)) : null,
    cpuRatio: own ? ratio(cpuOf(rounds, of), cpuOf(rounds, kind('udp'))) : null,
  };
}

export async function runTlsScenario(options: ScenarioOptions): Promise<TlsResult> {
  const { quick, target } = options;
  const rounds = await withSetup(options, (setup) => runRounds(setup, options));
  const rows = TRANSPORT_KINDS.filter((of) => rounds.has(of)).map((of) => rowOf(rounds, of, !target));
  const notes = [
    `Authenticated calls within one domain arrive at ${RATE} a second, in interleaved rounds. A delay runs ` +
      "from when the call was due to the callee's ring, and includes any connecting. The callee's connection always lasts.",
    ...failureNotes('Transports', [...rounds.values()].flat()),
  ];
  if (target) {
    notes.push(
      'Only TLS and WSS are tried on a target. Its CPU cannot be seen from here, so there is no model.',
    );
    return { rows, model: null, mixes: [], idle: null, goals: [], notes };
  }

  const { clients, kilobytesEach, baseMegabytes } = await withSetup(options, (setup) =>
    measureIdle(setup, options),
  );
  const model = fitModel((of) => mean(cpuOf(rounds, of)), {
    baseMegabytes,
    kilobytesPerClient: kilobytesEach,
  });
  const mixes = MIXES.map((mix): MixRow => {
    const measuredCpuMs = mean(cpuOf(rounds, mix));
    const predictedCpuMs = predictMix(model, mix);
    const errorPercent = 100 * Math.abs(predictedCpuMs / measuredCpuMs - 1);
    return { name: mix.name, measuredCpuMs, predictedCpuMs, errorPercent };
  });

  const lasting = ratio(cpuOf(rounds, kind('tls')), cpuOf(rounds, kind('tcp')));
  const error = estimate(mixes.map((mix) => mix.errorPercent));
  const goals = [
    atMost(1.15, 'Lasting TLS against TCP, CPU per call', lasting),
    judge("The model's mean error on other mixes", error, 'under', 10, '%', 'the TLS paper: 15%'),
  ];
  notes.push(
    "An idle client's memory is the growth of the server's resident set, after a garbage collection.",
  );
  if (quick) notes.push('With so few idle clients, that figure is too high, and so is the memory in a plan.');
  else {
    const measured = { value: kilobytesEach, low: kilobytesEach, high: kilobytesEach };
    goals.push(judge('Memory for each of 10,000 idle WSS clients', measured, 'under', 60, 'kB'));
  }
  return { rows, model, mixes, idle: { clients, kilobytesEach }, goals, notes };
}
