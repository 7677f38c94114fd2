import type { Command } from 'commander';
import { ADMIN_PAGE } from '../../shared/api/admin.ts';
import { originOf } from '../base/config/config.ts';
import {
  adminTokenHash,
  makeAdminToken,
  removeAdminToken,
  setAdminTokenHash,
} from '../home/accounts/admin-token.ts';
import { type CommonOptions, print, subcommand, withDomain, write } from './command.ts';
import { showOnce } from './output.ts';

export function addAdminCommands(program: Command): void {
  const admin = program.command('admin').description('turn the admin page on or off');

  subcommand(
    admin,
    'token',
    'turn the page on with a new token, shown once; an earlier one stops working',
  ).action((options: CommonOptions) =>
    withDomain(options, async ({ db, config }) => {
      const [url, earlier] = [originOf(config) + ADMIN_PAGE, await adminTokenHash(db)];
      await showOnce({
        make: () => makeAdminToken(db),
        show: (token) =>
          write(
            options,
            { url, token },
            `Open ${url} and enter this token. Keep it as you would a password:\n${token}`,
          ),
        undo: () => (earlier ? setAdminTokenHash(db, earlier) : removeAdminToken(db)),
        outcome: 'The admin page is as it was.',
      });
    }),
  );

  subcommand(admin, 'off', 'turn the page off').action((options: CommonOptions) =>
    withDomain(options, async ({ db }) => {
      await removeAdminToken(db);
      print(options, { url: null }, 'The admin page is off.');
    }),
  );
}
