import { type FileHandle, open, rm } from 'node:fs/promises';
import type { Command } from 'commander';
import type { Invitation } from '../../shared/api/admin.ts';
import { FILE_LIMITS } from '../../shared/base/limits.ts';
import { OperatorError } from '../base/errors.ts';
import { readUpTo } from '../base/files.ts';
import { explainLastOwner } from '../home/accounts/names.ts';
import type { Domain } from '../home/domain.ts';
import { type CommonOptions, print, subcommand, table, withDomain, write } from './command.ts';
import { showOnce } from './output.ts';

type InviteOptions = CommonOptions & { entry?: string };
type ForceOptions = CommonOptions & { force?: boolean };

const FORCE = ['--force', 'even if that leaves a shared line without an owner'] as const;

const ENTRY = [
  '--entry <name>',
  'invite through this entry, so that this server never sees their address',
] as const;

const withInviter = (options: InviteOptions, work: (domain: Domain) => Promise<void>) =>
  withDomain(options, async (domain) => {
    const { invitingThrough } = await import('../home/through-entry.ts');
    await work(options.entry === undefined ? domain : await invitingThrough(domain, options.entry));
  });

const invitationText = ({ address, inviteUrl }: Invitation) =>
  `Give this link to ${address}. It works once, within 7 days:\n${inviteUrl}`;

const CHANGES = [
  ['disable', "end a user's calls and shut them out, keeping their account", 'is disabled'],
  ['enable', 'let a disabled user in again', 'is enabled'],
] as const;

/** Gives `work` a new private file, if a path is given, and removes the file again if `work` fails. */
async function withNewFile(
  path: string | undefined,
  work: (file?: FileHandle) => Promise<void>,
): Promise<void> {
  if (path === undefined) return work();
  const file = await open(path, 'wx', 0o600).catch((error) => {
    throw error.code === 'EEXIST'
      ? new OperatorError(`${path} exists, and is left as it is. Give another name.`)
      : error;
  });
  try {
    await work(file);
  } catch (error) {
    await rm(path);
    throw error;
  } finally {
    await file.close();
  }
}

const add = (name: string, options: InviteOptions) =>
  withInviter(options, async (domain) => {
    const { withdrawUsers } = await import('../home/accounts/import.ts');
    await showOnce({
      make: () => domain.accounts.add(name),
      show: (invitation) => write(options, invitation, invitationText(invitation)),
      undo: (invitation) => withdrawUsers(domain, [invitation]),
      outcome: 'The user was not added.',
    });
  });

const reset = (name: string, options: ForceOptions & InviteOptions) =>
  withInviter(options, ({ accounts }) =>
    showOnce({
      make: () => accounts.reset(name, options).catch(explainLastOwner('--force')),
      async show(invitation) {
        const { users } = await accounts.search({ search: invitation.address, page: 0 });
        const caveat =
          users[0]?.state === 'disabled'
            ? '\nThe account is disabled, so it works only after "sotto user enable".'
            : '';
        await write(options, invitation, invitationText(invitation) + caveat);
      },
      outcome: 'The account is reset, and another reset gives a new invitation.',
    }),
  );

const remove = (name: string, options: ForceOptions) =>
  withDomain(options, async ({ accounts }) => {
    const address = await accounts.remove(name, options).catch(explainLastOwner('--force'));
    print(options, { address }, `${address} is removed.`);
  });

const importFile = (path: string, options: InviteOptions & { out?: string }) =>
  withInviter(options, async (domain) => {
    const { importUsers, withdrawUsers } = await import('../home/accounts/import.ts');
    const bytes = await readUpTo(path, FILE_LIMITS.importBytes);
    await withNewFile(options.out, (file) =>
      showOnce({
        make: () => importUsers(domain, bytes),
        async show({ invitations, csv, encoding }) {
          if (!file) {
            const lines = invitations.map(({ address, inviteUrl }) => `${address}\t${inviteUrl}`);
            return write(options, invitations, ['Each link works once, within 7 days:', ...lines].join('\n'));
          }
          await file.writeFile(csv, encoding);
          await file.sync();
          await write(
            options,
            invitations.map(({ address }) => ({ address })),
            `Users invited: ${invitations.length}. Their links are in ${options.out}, so keep it secret. Each works once, within 7 days.`,
          );
        },
        undo: ({ invitations }) => withdrawUsers(domain, invitations),
        outcome: 'Nobody was imported.',
      }),
    );
  });

export function addUserCommands(program: Command): void {
  const user = program.command('user').description('manage accounts');

  subcommand(user, 'add <name>', 'make an account and its one-time invitation')
    .option(...ENTRY)
    .action(add);

  subcommand(
    user,
    'reset <name>',
    "erase an account's password, keys, contacts and links, and make a new invitation",
  )
    .option(...FORCE)
    .option(...ENTRY)
    .action(reset);

  for (const [action, description, outcome] of CHANGES) {
    subcommand(user, `${action} <name>`, description).action((name: string, options: CommonOptions) =>
      withDomain(options, async ({ accounts }) => {
        const address = await accounts[action](name);
        print(options, { address }, `${address} ${outcome}.`);
      }),
    );
  }

  subcommand(user, 'remove <name>', 'erase an account for good, with its keys, devices and links')
    .option(...FORCE)
    .action(remove);

  subcommand(
    user,
    'import <file>',
    'invite everyone in the "user" column of a CSV file: all of them, or none',
  )
    .option('--out <file>', "save the invitations as CSV with the file's other columns, and print no links")
    .option(...ENTRY)
    .action(importFile);

  subcommand(user, 'list', 'list the accounts').action((options: CommonOptions) =>
    withDomain(options, async ({ accounts }) => {
      const all = await accounts.list();
      const lines = all.map(({ address, state, devices }) => `${address}\t${state}\tdevices: ${devices}`);
      print(options, all, lines.join('\n') || 'There are no users. "sotto user add NAME" makes one.');
    }),
  );
}

export function addDeviceCommands(program: Command): void {
  const device = program.command('device').description('manage the SIP credentials of phones and scripts');

  subcommand(device, 'add <name>', 'make SIP credentials for a user; they are shown once').action(
    (name: string, options: CommonOptions) =>
      withDomain(options, ({ devices }) =>
        showOnce({
          make: () => devices.addPhone(name),
          show(credentials) {
            const lines = Object.entries(credentials).map(([field, value]) => `${field}: ${value}`);
            return write(options, credentials, lines.join('\n'));
          },
          undo: (credentials) => devices.withdraw(credentials),
          outcome: 'The device was not added.',
        }),
      ),
  );

  subcommand(device, 'list <name>', "list a user's phones and signed-in browsers").action(
    (name: string, options: CommonOptions) =>
      withDomain(options, async ({ devices }) => {
        const all = (await devices.list(name)).map((row) => ({
          ...row,
          created: new Date(row.created).toISOString(),
        }));
        print(options, all, table(all) || 'That user has no devices.');
      }),
  );

  subcommand(device, 'remove <id>', 'stop a device from calling and from being called').action(
    (id: string, options: CommonOptions) =>
      withDomain(options, async ({ devices }) => {
        if (!(await devices.remove(id)))
          throw new OperatorError('No device has that id. "sotto device list NAME" shows the ids.');
        print(options, { id }, 'The device is removed.');
      }),
  );
}
