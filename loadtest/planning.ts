/** `sotto loadtest plan`, from a report to an answer in words. */
import { OperatorError } from '../server/app/index.ts';
import { readReport } from './report/files.ts';
import { number } from './report/text.ts';
import { costModel, demand, plan } from './tls/plan.ts';

const flagOf = (field: unknown) =>
  `--${String(field).replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;

export async function planFor(path: string, asked: object) {
  const wanted = demand.safeParse(asked);
  if (!wanted.success) {
    const [issue] = wanted.error.issues;
    throw new OperatorError(`${flagOf(issue?.path[0])} cannot be used. ${issue?.message}.`);
  }
  const { results, machine, quick } = await readReport(path);
  const model = costModel.safeParse(results.tls?.model);
  if (!model.success) {
    throw new OperatorError(
      `${path} has no cost model. Make one with "sotto loadtest tls", without --target.`,
    );
  }

  const json = plan(model.data, wanted.data);
  const { users, callsPerHour, mode, transport } = json.demand;
  const { cores, load, memoryMegabytes, utilisation } = json;
  const lines = [
    `${number(users)} users and ${number(callsPerHour)} calls an hour, in ${mode} over ${transport}, need`,
    `${cores} ${cores === 1 ? 'core' : 'cores'} of ${machine.processor} and ${number(memoryMegabytes)} MB.`,
    ...Object.entries(load).map(
      ([cause, busy]) => `  ${cause.padEnd(14)}${(100 * busy).toFixed(1).padStart(7)}% of a core`,
    ),
    `No core is then more than ${100 * utilisation}% busy. Relays come on top.`,
    cores > 1 && 'A server process does its SIP on one core, so one process cannot carry this.',
    quick && 'The model is from a quick run, so it is rough and its memory is too high.',
  ];
  return { json, text: lines.filter(Boolean).join('\n') };
}
