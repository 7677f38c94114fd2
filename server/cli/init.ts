import { isIP } from 'node:net';
import type { Command } from 'commander';
import { type Config, certifiedNames, LOOPBACK, usesLocalAuthority } from '../base/config/config.ts';
import { openPortsText } from '../base/config/open-ports.ts';
import { portBaseOption } from './arguments.ts';
import { type CommonOptions, print, subcommand, withDomain } from './command.ts';
import { addHostingOptions, type HostingOptions, hostingOf } from './hosting-options.ts';

interface InitOptions extends CommonOptions, HostingOptions {
  domain: string;
  portBase?: number;
}

export function addInitCommand(program: Command): void {
  const command = subcommand(program, 'init', "make a domain's keys, certificate authority and configuration")
    .requiredOption('--domain <name>', 'the part of every address after the @')
    .addOption(portBaseOption())
    .option('--public [host]', 'serve the world, under this name (default: the domain)');
  addHostingOptions(command, 'serve SIP and TURN on the port of HTTPS too, as sip.HOST and turn.HOST');
  command.action(async (options: InitOptions) => {
    const hosting = hostingOf(options);
    const { initDomain } = await import('../home/domain.ts');
    await initDomain(options.data, { ...options, hosting });
    await withDomain({ data: options.data }, async ({ config }) =>
      print(options, { domain: config.domain, ports: config.ports }, nextSteps(options.data, config)),
    );
  });
}

function nextSteps(folder: string, config: Config): string {
  const made = `Made ${config.domain} in ${folder}.`;
  if (!config.public) return `${made} Next: "sotto user add NAME", then "sotto serve".`;
  const names = certifiedNames(config).filter((name) => !isIP(name));
  const steps = [
    names.length > 0 && `Point ${names.join(', ')} at this machine in DNS.`,
    `Let in ${openPortsText(config)}.`,
    config.proxy && `Have the proxy pass everything to ${LOOPBACK}:${config.ports.http}.`,
    usesLocalAuthority(config) &&
      'Name a certificate under [acme] or [tls]: the world does not trust ca.crt.',
    'Run "sotto serve", then "sotto doctor" and "sotto user add NAME".',
  ].filter(Boolean);
  return [`${made} Next:`, ...steps.map((step, i) => `  ${i + 1}. ${step}`)].join('\n');
}
