/** The `server` scenario: PrivaSIP's measurements of the proxies (section 5), on Sotto. */

import { findProgram } from '../find-program.ts';
import { withSetup } from '../generator/setup.ts';
import type { ScenarioOptions } from '../scenario.ts';
import { measureAccounts } from './accounts.ts';
import { compareWithBaseline } from './baseline.ts';
import { compareWithDrachtio } from './drachtio.ts';
import { openFixture } from './fixture.ts';
import { compareWithBareKamailio, compareWithFullKamailio } from './kamailio.ts';
import { measureModes, measureWorstCase } from './modes.ts';
import { measureQueues, measureSustained } from './queues.ts';
import type { ServerResult } from './result.ts';
import { checkAgainstSipp } from './sipp.ts';

const METHOD =
  'Every call is challenged, authenticated with Digest, rung, answered and hung up. Its delay runs from when it ' +
  "was due until the caller hears that the callee's phone has rung. " +
  'Its pseudonyms are new, and sealed ahead of the timed part.';
const OWN_DOMAINS =
  'Calls go over WSS to one domain, over TLS to another, and over WSS to the callee. Each domain is a process ' +
  "on this machine, beside the generator's. CPU is the user and system time of both.";
const TARGET =
  "One account of the target calls itself, within that domain. The server's CPU cannot be seen from here, so " +
  'CPU per call, the worst case and the comparisons are left out.';

export async function runServerScenario(options: ScenarioOptions): Promise<ServerResult> {
  const { quick, target, baseline } = options;
  const result: ServerResult = {
    rows: [],
    modes: [],
    worstCase: [],
    sustained: [],
    accounts: [],
    sipp: null,
    goals: [],
    notes: [METHOD, target ? TARGET : OWN_DOMAINS],
    skipped: [],
  };
  const add = ({
    comparisons = [],
    goals = [],
    notes = [],
    skipped = [],
    ...figures
  }: Partial<ServerResult>) =>
    Object.assign(result, figures, {
      comparisons: [...(result.comparisons ?? []), ...comparisons],
      skipped: [...result.skipped, ...skipped],
      goals: [...result.goals, ...goals],
      notes: [...result.notes, ...notes],
    });
  const note = (text: string) => add({ notes: [text] });

  await withSetup(options, async (setup) => {
    const stage = await openFixture(setup, options);
    if (stage.opener !== 'native')
      result.skipped.push('The server has no native addon, and opens IDs much more slowly.');
    add(await measureModes(stage, options));
    add(await measureWorstCase(stage, options));
    add(await measureQueues(stage, options));
    add(await measureSustained(stage, result.rows, options));
  });
  if (target) return result;
  if (baseline) add(await withSetup(options, (setup) => compareWithBaseline(setup, baseline, options)));
  if (quick)
    return note(
      'A quick run leaves out 100,000 accounts, Kamailio, drachtio-server and SIPp, and its intervals are wide.',
    );

  add(await withSetup(options, (setup) => measureAccounts(setup, options)));
  const kamailio = process.platform === 'linux' && findProgram('kamailio');
  if (kamailio) {
    for (const compare of [compareWithBareKamailio, compareWithFullKamailio])
      add(await withSetup(options, (setup) => compare(setup, kamailio, options)));
  } else
    result.skipped.push(
      'There is no comparison with Kamailio: it needs that program, and Linux to read its CPU time.',
    );
  const drachtio = process.platform === 'linux' && findProgram('drachtio');
  if (drachtio) add(await withSetup(options, (setup) => compareWithDrachtio(setup, drachtio, options)));
  else note('There is no comparison with drachtio-server: it needs Linux, and `drachtio` on PATH.');
  const sipp = findProgram('sipp');
  if (sipp) add({ sipp: await withSetup(options, (setup) => checkAgainstSipp(setup, sipp, options)) });
  else result.skipped.push('The generator was not checked against SIPp, which is not installed.');
  return result;
}
