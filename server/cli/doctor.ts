import { type Command, InvalidArgumentError } from 'commander';
import type { Diagnosis } from '../app/doctor/index.ts';
import { readAuthorities } from '../base/certificates/certificates.ts';
import { OperatorError } from '../base/errors.ts';
import { type CommonOptions, print, subcommand, withDomain } from './command.ts';

function webUrl(text: string): string {
  if (URL.canParse(text) && /^https?:$/.test(new URL(text).protocol)) return text;
  throw new InvalidArgumentError('Give a URL that begins with https://.');
}

const textOf = (diagnosis: Diagnosis): string =>
  diagnosis
    .map(({ state, check, text, remedy }) => {
      const head = `${(state === 'fault' ? 'FAULT' : state).padEnd(9)}${check.padEnd(13)}`;
      return `${head}${text}.${remedy ? `\n${' '.repeat(head.length)}${remedy}` : ''}`;
    })
    .join('\n');

export function addDoctorCommand(program: Command): void {
  subcommand(
    program,
    'doctor',
    'check names, certificates, clock, ports, peers, relays and entries, and say what to mend',
  )
    .option('--ca <file>', "a private CA that the server's clients trust")
    .option('--clock <url>', 'a web server whose clock is right', webUrl)
    .action((options: CommonOptions & { ca?: string; clock?: string }) =>
      withDomain(options, async (domain) => {
        const { diagnose } = await import('../app/doctor/index.ts');
        const ca = await readAuthorities('.', options.ca, '--ca');
        const diagnosis = await diagnose(domain, { ca, clock: options.clock });
        print(options, diagnosis, textOf(diagnosis));
        const [first, ...others] = diagnosis.filter(({ state }) => state === 'fault');
        const more = others.length > 0 ? ` That is the first of ${others.length + 1} faults.` : '';
        if (first) throw new OperatorError(`${first.text}. ${first.remedy}${more}`);
      }),
    );
}
