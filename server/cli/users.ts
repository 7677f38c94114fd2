import type { Command } from 'commander';
import type { Invitation } from '../accounts/accounts.ts';
import { OperatorError } from '../errors.ts';
import { type CommonOptions, print, subcommand, withDomain } from './command.ts';

const invitationText = ({ address, inviteUrl }: Invitation) =>
  `Give this link to ${address}. It works once, within 7 days:\n${inviteUrl}`;

export function addUserCommands(program: Command): void {
  const user = program.command('user').description('manage accounts');

  subcommand(user, 'add <name>', 'make an account and its one-time invitation').action(
    (name: string, options: CommonOptions) =>
      withDomain(options, async ({ accounts }) => {
        const invitation = await accounts.add(name);
        print(options, invitation, invitationText(invitation));
      }),
  );

  subcommand(
    user,
    'reset <name>',
    "end an account's password and sign-ins, and make a new invitation",
  ).action((name: string, options: CommonOptions) =>
    withDomain(options, async ({ accounts }) => {
      const invitation = await accounts.reset(name);
      print(options, invitation, invitationText(invitation));
    }),
  );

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
      withDomain(options, async ({ devices }) => {
        const credentials = await devices.addPhone(name);
        const lines = Object.entries(credentials).map(([field, value]) => `${field}: ${value}`);
        print(options, credentials, lines.join('\n'));
      }),
  );

  subcommand(device, 'list <name>', "list a user's phones and signed-in browsers").action(
    (name: string, options: CommonOptions) =>
      withDomain(options, async ({ devices }) => {
        const all = (await devices.list(name)).map((row) => ({
          ...row,
          created: new Date(row.created).toISOString(),
        }));
        print(
          options,
          all,
          all.map((row) => Object.values(row).join('\t')).join('\n') || 'That user has no devices.',
        );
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
