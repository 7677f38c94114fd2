/** The commands for keys, backups and the admin page. What they need is imported when one runs. */
import type { Command } from 'commander';
import { ADMIN_PAGE } from '../../shared/admin-api.ts';
import { makeAdminToken, removeAdminToken } from '../admin/token.ts';
import { isoTime } from '../clock.ts';
import { originOf } from '../domain/config.ts';
import { type CommonOptions, print, subcommand, withDomain } from './command.ts';

export function addKeyCommands(program: Command): void {
  const keys = program.command('keys').description('manage the keys that open pseudonyms');

  subcommand(keys, 'rotate', 'replace the sealing and ticket keys; no call fails').action(
    (options: CommonOptions) =>
      withDomain(options, async (domain) => {
        const { Generations, OVERLAP_SECONDS } = await import('../keys/generations.ts');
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
        const { Generations, stateOf } = await import('../keys/generations.ts');
        const all = (await new Generations(domain).all()).map((row) => ({
          generation: row.number,
          created: isoTime(row.created),
          state: stateOf(row),
        }));
        print(options, all, all.map((row) => Object.values(row).join('\t')).join('\n'));
      }),
  );
}

export function addAdminCommands(program: Command): void {
  const admin = program.command('admin').description('turn the admin page on or off');

  subcommand(
    admin,
    'token',
    'turn the page on with a new token, shown once; an earlier one stops working',
  ).action((options: CommonOptions) =>
    withDomain(options, async ({ db, config }) => {
      const [url, token] = [originOf(config) + ADMIN_PAGE, await makeAdminToken(db)];
      print(
        options,
        { url, token },
        `Open ${url} and enter this token. Keep it as you would a password:\n${token}`,
      );
    }),
  );

  subcommand(admin, 'off', 'turn the page off').action((options: CommonOptions) =>
    withDomain(options, async ({ db }) => {
      await removeAdminToken(db);
      print(options, { url: null }, 'The admin page is off.');
    }),
  );
}

export function addBackupCommands(program: Command): void {
  subcommand(program, 'backup <file>', "save all of a domain's data; the server may be running").action(
    (file: string, options: CommonOptions) =>
      withDomain(options, async (domain) => {
        const { backUp } = await import('../backup/backup.ts');
        const saved = await backUp(domain, file);
        print(options, saved, `Saved ${saved.domain} in ${file}. It holds every key, so keep it secret.`);
      }),
  );

  subcommand(program, 'restore <file>', 'make a data folder from a backup; it needs no init').action(
    async (file: string, options: CommonOptions) => {
      const { restore } = await import('../backup/restore.ts');
      const restored = await restore(file, options.data);
      const text = `Restored ${restored.domain} in ${options.data}, as it was at ${restored.created}. Next: "sotto serve".`;
      print(options, restored, text);
    },
  );
}
