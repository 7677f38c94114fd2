import type { Command } from 'commander';
import { isoTime } from '../base/clock.ts';
import { setLocked } from '../base/lock-folder.ts';
import { GIVE_SECRET } from '../base/locked-files.ts';
import { type CommonOptions, print, subcommand, table, withDomain } from './command.ts';

export function addKeyCommands(program: Command): void {
  const keys = program
    .command('keys')
    .description('manage the keys that open pseudonyms, and lock those on disk');

  for (const [name, description, outcome] of [
    ['lock', 'encrypt the keys on disk under a secret', 'The server and every command now need the secret.'],
    ['unlock', 'store the keys in the clear again', 'Give the secret no longer.'],
  ] as const) {
    subcommand(keys, name, `${description}; stop the server first`)
      .addHelpText('after', `\nGive the secret ${GIVE_SECRET}.`)
      .action(async (options: CommonOptions) => {
        const locked = name === 'lock';
        const files = await setLocked(options.data, locked);
        print(
          options,
          { locked, files },
          `${locked ? 'Locked' : 'Unlocked'} ${files.join(', ')}. ${outcome}`,
        );
      });
  }

  subcommand(keys, 'rotate', 'replace the sealing and ticket keys; no call fails').action(
    (options: CommonOptions) =>
      withDomain(options, async (domain) => {
        const { Generations, OVERLAP_SECONDS } = await import('../home/keys/generations.ts');
        const generations = new Generations(domain);
        await generations.rotate();
        await generations.eraseRetired();
        const [{ number, created }] = await generations.inUse();
        const overlapEnds = isoTime(created + OVERLAP_SECONDS);
        const text = `Generation ${number} is in use. The one before it works until ${overlapEnds}.`;
        print(options, { generation: number, overlapEnds }, text);
      }),
  );

  subcommand(keys, 'list', 'list the generations of keys that are not erased').action(
    (options: CommonOptions) =>
      withDomain(options, async (domain) => {
        const { Generations, stateOf } = await import('../home/keys/generations.ts');
        const all = (await new Generations(domain).all()).map((row) => ({
          generation: row.number,
          created: isoTime(row.created),
          state: stateOf(row),
        }));
        print(options, all, table(all));
      }),
  );
}
