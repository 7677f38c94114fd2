import type { Command } from 'commander';
import { type CommonOptions, print, subcommand, withDomain } from './command.ts';
import { stoppable } from './signals.ts';

export function addBackupCommands(program: Command): void {
  subcommand(program, 'backup <file>', "save all of a domain's data; the server may be running").action(
    (file: string, options: CommonOptions) =>
      withDomain(options, async (domain) => {
        const { backUp } = await import('../app/backup/backup.ts');
        const saved = await stoppable('No backup was made.', (signal) => backUp(domain, file, signal));
        print(options, saved, `Saved ${saved.domain} in ${file}. It holds every key, so keep it secret.`);
      }),
  );

  subcommand(program, 'restore <file>', 'make a data folder from a backup; it needs no init').action(
    async (file: string, options: CommonOptions) => {
      const { restore } = await import('../app/backup/restore.ts');
      const restored = await stoppable('Nothing was restored.', (signal) =>
        restore(file, options.data, signal),
      );
      const text = `Restored ${restored.domain} in ${options.data}, as it was at ${restored.created}. Next: "sotto serve".`;
      print(options, restored, text);
    },
  );
}
