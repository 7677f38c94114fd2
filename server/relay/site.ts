/** Where the relay inside a home or an entry listens, and how browsers are told of it. */
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { CONFIG_FILE, type Config, hostOf, LOOPBACK, turnsOf, uriHost } from '../base/config/config.ts';
import { OperatorError } from '../base/errors.ts';
import type { Site } from '../home/relay-plan/model.ts';
import type { RunnerOptions } from './runner.ts';

export const bindOf = (config: Config, lan: string | undefined): RunnerOptions['bind'] =>
  lan ? [lan, LOOPBACK] : [config.public?.bind ?? LOOPBACK];

export async function siteOf(config: Config, lan: string | undefined): Promise<Site> {
  const { ports, relay } = config;
  const { host, port } = turnsOf(config);
  // In a cluster that name leads to any node, whose relay would not take this one's credentials.
  const shared = config.cluster && host === config.public?.host;
  return {
    address: relay.address ?? (await addressOf(lan ?? hostOf(config), bindOf(config, lan)[0])),
    roles: relay.roles,
    ports: { turn: ports.turn, link: ports.link, media: ports.media },
    ...(!shared && { tls: { name: lan ?? host, port } }),
  };
}

/** In a family that `bind` serves. With both, IPv4, which more browsers and exits reach. */
async function addressOf(name: string, bind: string): Promise<string> {
  // A name that does not resolve has no address of any family.
  const answers = await lookup(name, { all: true }).catch(() => []);
  const families = bind === '::' ? [4, 6] : [isIP(bind)];
  const [answer] = families.flatMap((wanted) => answers.filter(({ family }) => family === wanted));
  if (answer) return answer.address;
  throw new OperatorError(
    `${name} does not resolve to an ${families.map((family) => `IPv${family}`).join(' or ')} address. ` +
      `Add one to its DNS, or give it as relay.address in ${CONFIG_FILE}.`,
  );
}

/** RFC 7065, in the order of preference. */
export const urlsOf = ({ address, ports, tls }: Site): string[] => [
  ...['udp', 'tcp'].map((transport) => `turn:${uriHost(address)}:${ports.turn}?transport=${transport}`),
  ...(tls ? [`turns:${uriHost(tls.name)}:${tls.port}?transport=tcp`] : []),
];
