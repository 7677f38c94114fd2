import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { readDomain } from '../../shared/base/address.ts';
import { type Config, certifiedNames, LOOPBACK, usesLocalAuthority } from '../base/config/config.ts';
import { type Hosting, LETS_ENCRYPT } from '../base/config/hosting-text.ts';
import { openPortsText } from '../base/config/open-ports.ts';
import { network } from '../base/config/values.ts';
import { OperatorError } from '../base/errors.ts';
import { type CertificateOptions, certificateFiles, ip, numberUpTo, portBaseOption } from './arguments.ts';
import { type CommonOptions, print, subcommand, withDomain } from './command.ts';

interface InitOptions extends CommonOptions, CertificateOptions {
  domain: string;
  portBase?: number;
  public?: string | true;
  bind?: string;
  address?: string;
  outerPort?: number;
  singlePort?: true;
  proxy?: string;
  acme?: string;
  email?: string;
}

function proxyAddress(text: string): string {
  if (network.safeParse(text).success) return text;
  throw new InvalidArgumentError("Give the proxy's IP address.");
}

const PUBLIC_OPTIONS = [
  new Option(
    '--acme [url]',
    "get certificates from Let's Encrypt or this ACME directory, and agree to its terms",
  )
    .preset(LETS_ENCRYPT)
    .conflicts(['cert', 'key']),
  new Option('--email <address>', "with --acme: for the CA's notices"),
  new Option('--cert <file>', 'or use this certificate chain, in PEM'),
  new Option('--key <file>', 'and its private key'),
  new Option('--single-port', 'serve SIP and TURN on the port of HTTPS too, as sip.HOST and turn.HOST'),
  new Option('--proxy [address]', 'a reverse proxy at this address serves the page')
    .preset(LOOPBACK)
    .argParser(proxyAddress)
    .conflicts('singlePort'),
  new Option('--bind <ip>', 'listen on this address, and not on all').argParser(ip),
  new Option('--address <ip>', 'behind NAT: the outer address, if not that of HOST').argParser(ip),
  new Option('--outer-port <n>', 'behind NAT: the outer port of HTTPS, if it differs').argParser(
    numberUpTo(65_535),
  ),
];

export function addInitCommand(program: Command): void {
  const command = subcommand(program, 'init', "make a domain's keys, certificate authority and configuration")
    .requiredOption('--domain <name>', 'the part of every address after the @')
    .addOption(portBaseOption())
    .option('--public [host]', 'serve the world, under this name (default: the domain)');
  for (const option of PUBLIC_OPTIONS) command.addOption(option);
  command.action(async (options: InitOptions) => {
    const hosting = hostingOf(options);
    const { initDomain } = await import('../home/domain.ts');
    await initDomain(options.data, { ...options, hosting });
    await withDomain({ data: options.data }, async ({ config }) =>
      print(options, { domain: config.domain, ports: config.ports }, nextSteps(options.data, config)),
    );
  });
}

function hostingOf(options: InitOptions): Hosting {
  const { acme, email, proxy } = options;
  if (options.public === undefined) {
    const needy = PUBLIC_OPTIONS.find((option) => option.attributeName() in options);
    if (needy) throw new OperatorError(`${needy.long} is for a public host. Add --public.`);
    return {};
  }
  const files = certificateFiles(options);
  if (email && !acme) throw new OperatorError('--email is for the CA. Add --acme.');
  const given = options.public === true ? options.domain : options.public;
  const host = isIP(given) ? given : readDomain(given);
  if (!host) throw new OperatorError(`${JSON.stringify(given)} is not a name. Give one such as example.org.`);
  if (isIP(host) && (acme || options.singlePort))
    throw new OperatorError('--acme and --single-port need a DNS name. Give one to --public.');
  return {
    public: {
      host,
      bind: options.bind ?? (hasIPv6() ? '::' : '0.0.0.0'),
      port: options.outerPort,
      ...(options.singlePort && { sip_name: `sip.${host}`, turn_name: `turn.${host}` }),
    },
    proxy: proxy ? { trusted: [proxy] } : undefined,
    acme: acme ? { directory: acme, email } : undefined,
    tls: files && { certificate: resolve(files.cert), key: resolve(files.key) },
    relay: { address: options.address },
  };
}

/** Where the kernel has it switched off, `::` cannot be bound. */
const hasIPv6 = () =>
  Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ family }) => family === 'IPv6'));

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
