import type { Command } from 'commander';
import { OperatorError } from '../base/errors.ts';
import { type CommonOptions, print, subcommand, withDomain, write } from './command.ts';
import { unwritten } from './output.ts';
import { stoppable } from './signals.ts';

export function addBackupCommands(program: Command): void {
  subcommand(program, 'backup-key', 'make the key for backups, and show its private half once').action(
    async (options: CommonOptions) => {
      const { makeBackupKey } = await import('../app/backup/backup-key.ts');
      await makeBackupKey(options.data, (key, domain) => {
        // As it stands, this is an identity file for age.
        const text = [
          `# This identity opens the backups of ${domain}. It is shown only once, and no backup opens without it.`,
          '# Keep these lines off this server, such as in a password manager. Next: "sotto backup FILE".',
          `# public key: ${key.recipient}`,
          key.identity,
        ];
        return write(options, key, text.join('\n')).catch((error) => {
          throw new OperatorError(`${unwritten(error)} No key was set up.`);
        });
      });
    },
  );

  subcommand(program, 'backup <file>', "save all of a domain's data, encrypted; the server may be running")
    .addHelpText(
      'after',
      '\nIt needs the key from "sotto backup-key", or a passphrase in SOTTO_BACKUP_PASSPHRASE.',
    )
    .action((file: string, options: CommonOptions) =>
      withDomain(options, async (domain) => {
        const { backUp } = await import('../app/backup/backup.ts');
        const saved = await stoppable('No backup was made.', (signal) => backUp(domain, file, signal));
        print(options, saved, `Saved ${saved.domain} in ${file}. Only your ${saved.opensWith} opens it.`);
      }),
    );

  subcommand(program, 'restore <file>', 'make a data folder from a backup; it needs no init')
    .option('--identity <file>', 'what "sotto backup-key" printed; "-" is standard input')
    .addHelpText('after', '\nA passphrase is read from SOTTO_BACKUP_PASSPHRASE.')
    .action(async (file: string, options: CommonOptions & { identity?: string }) => {
      const { readIdentities } = await import('../app/backup/identity-file.ts');
      const { restore } = await import('../app/backup/restore.ts');
      const openers = {
        identities: options.identity === undefined ? undefined : await readIdentities(options.identity),
        passphrase: process.env.SOTTO_BACKUP_PASSPHRASE,
      };
      const restored = await stoppable('Nothing was restored.', (signal) =>
        restore(file, options.data, openers, signal),
      );
      const text = `Restored ${restored.domain} in ${options.data}, as it was at ${restored.created}. Next: "sotto serve".`;
      print(options, restored, text);
    });
}
