import type { Command } from 'commander';
import { usesLocalAuthority } from '../base/config/config.ts';
import { OperatorError } from '../base/errors.ts';
import { createProcessLog } from '../base/log.ts';
import type { Invitation } from '../home/accounts/accounts.ts';
import type { Domain } from '../home/domain.ts';
import { portBaseOption } from './arguments.ts';
import { type CommonOptions, print, runUntilStopped, subcommand, withDomain } from './command.ts';
import { lanAddress, qrCode, trustSteps } from './lan.ts';

const FIRST_USERS = ['alice', 'bob'];

interface StartOptions extends CommonOptions {
  portBase?: number;
  lan?: string | true;
}

/** What `npm start` runs: from nothing to two people who can call each other. */
export function addStartCommand(program: Command): void {
  subcommand(
    program,
    'start',
    'serve, first making the domain localhost and two invitations if there is none',
  )
    .option('--lan [address]', 'also serve HTTPS on the local network, so that a phone can join')
    .addOption(portBaseOption())
    .action(async (options: StartOptions) => {
      const lan = options.lan === undefined ? undefined : lanAddress(options.lan);
      const { hasDomain, initDomain } = await import('../home/domain.ts');
      if (!hasDomain(options.data))
        await initDomain(options.data, { domain: 'localhost', portBase: options.portBase });
      await withDomain(options, async (domain) => {
        if (lan && (domain.config.public || !usesLocalAuthority(domain.config))) {
          throw new OperatorError(
            'This domain has a public address or a certificate of its own. Leave --lan out.',
          );
        }
        const users = await unusedInvitations(domain);
        const { startService } = await import('../app/service/service.ts');
        const service = await startService(domain, { log: createProcessLog(), lan });
        const lanUrl = lan && `https://${lan}:${domain.config.ports.https}`;
        await runUntilStopped(service, async () =>
          print(
            options,
            { url: service.url, lanUrl, users },
            await welcome(domain, service.url, lanUrl, users),
          ),
        );
      });
    });
}

async function unusedInvitations({ accounts }: Domain): Promise<Invitation[]> {
  if ((await accounts.list()).length === 0) for (const user of FIRST_USERS) await accounts.add(user);
  const invitations = await Promise.all(FIRST_USERS.map((user) => accounts.renewInvitation(user)));
  return invitations.filter((invitation) => invitation !== undefined);
}

async function welcome(
  { folder }: Domain,
  url: string,
  lanUrl: string | undefined,
  users: Invitation[],
): Promise<string> {
  const lines = [`\nSotto is running at ${url}${lanUrl ? `, and for phones at ${lanUrl}` : ''}\n`];
  if (lanUrl) lines.push(await trustSteps(folder, lanUrl));
  if (users.length > 0)
    lines.push('Open each invitation in a tab of its own, then call one address from the other:\n');
  for (const { address, inviteUrl } of users) {
    lines.push(`  ${address}\n  ${inviteUrl}\n`);
    if (!lanUrl) continue;
    const onPhone = inviteUrl.replace(url, lanUrl);
    lines.push(`  or, on a phone: ${onPhone}\n${qrCode(onPhone)}\n`);
  }
  lines.push('To invite someone else: npx sotto user add NAME. Ctrl+C stops the server.');
  return lines.join('\n');
}
