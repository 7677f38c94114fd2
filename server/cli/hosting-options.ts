/** The options that say how the world reaches a home or an entry. */
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { readDomain } from '../../shared/base/address.ts';
import { LOOPBACK } from '../base/config/config.ts';
import { type Hosting, LETS_ENCRYPT } from '../base/config/hosting-text.ts';
import { network } from '../base/config/values.ts';
import { OperatorError } from '../base/errors.ts';
import { type CertificateOptions, certificateFiles, ip, numberUpTo } from './arguments.ts';

export interface HostingOptions extends CertificateOptions {
  domain?: string;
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

const publicOptions = (singlePort = '') => [
  new Option(
    '--acme [url]',
    "get certificates from Let's Encrypt or this ACME directory, and agree to its terms",
  )
    .preset(LETS_ENCRYPT)
    .conflicts(['cert', 'key']),
  new Option('--email <address>', "with --acme: for the CA's notices"),
  new Option('--cert <file>', 'or use this certificate chain, in PEM'),
  new Option('--key <file>', 'and its private key'),
  new Option('--single-port', singlePort),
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

/** `singlePort` describes the option of that name. */
export function addHostingOptions(command: Command, singlePort: string): Command {
  for (const option of publicOptions(singlePort)) command.addOption(option);
  return command;
}

export function hostingOf(options: HostingOptions): Hosting {
  const { acme, email, proxy } = options;
  if (options.public === undefined) {
    const needy = publicOptions().find((option) => option.attributeName() in options);
    if (needy) throw new OperatorError(`${needy.long} is for a public host. Add --public.`);
    return {};
  }
  const files = certificateFiles(options);
  if (email && !acme) throw new OperatorError('--email is for the CA. Add --acme.');
  const given = options.public === true ? (options.domain ?? '') : options.public;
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
