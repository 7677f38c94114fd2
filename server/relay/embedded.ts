/** The relay side of `sotto serve`: the plan of its relays, the exits that it shares, and its own relay. */
import { randomBytes } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { z } from 'zod';
import type { RenewingCertificate } from '../base/certificates/renewing-certificate.ts';
import type { Defer } from '../base/closers.ts';
import { CONFIG_FILE, type Config, hostOf, LOOPBACK, turnsOf } from '../base/config/config.ts';
import { OperatorError } from '../base/errors.ts';
import type { SocketHandler } from '../base/network/sockets.ts';
import { readSecrets, writeSecrets } from '../base/secret-files.ts';
import type { Domain } from '../home/domain.ts';
import type { Assignment, Site } from '../home/relay-plan/model.ts';
import { generateRelayKey, isRelayAvailable } from './addon/relay.ts';
import { RelayCoordinator } from './coordinator.ts';
import { relayKeysOf } from './node-keys.ts';
import { type RunnerOptions, runRelay } from './runner.ts';
import { followShares, type ShareParts } from './shares.ts';

const KEYS_FILE = 'relay-keys.json';

/** The embedded relay's key pair, and the secret from which every relay's TURN secret is derived. */
const keysSchema = z.object({
  version: z.literal(1),
  privateKey: z.base64url(),
  publicKey: z.base64url(),
  turn: z.base64url(),
});

interface Options extends ShareParts {
  certificates: RenewingCertificate;
  lan: string | undefined;
}

export async function startRelays(
  options: Options,
  onClose: Defer,
): Promise<{ coordinator: RelayCoordinator; turn?: SocketHandler }> {
  const { domain, directory, certificates, lan, log } = options;
  const { config, relays } = domain;
  const keys = await relayKeysIn(domain);
  const coordinator = new RelayCoordinator(domain, directory, keys.turn);
  onClose(followShares(options));

  if (!config.relay.embedded || !isRelayAvailable()) {
    await relays.embed(undefined);
    if (config.relay.embedded) {
      log.warn(
        'The native addon is not built, so this server runs no relay. Install Rust and run "npm run build".',
      );
    }
    if ((await relays.entries()).length === 0) {
      log.warn(
        'This domain has no relay. Browsers will ask before each call whether to connect directly, and call links will not work.',
      );
    }
    return { coordinator };
  }

  await relays.embed({ site: await siteOf(config, lan), publicKey: keys.publicKey });
  const sync = (reaches: string[]) => coordinator.sync(relays.embedded, reaches);
  const relay = runRelay({
    key: keys,
    assignment: (await sync([])) as Assignment,
    bind: bindOf(config, lan),
    tlsPort: config.ports.turns,
    certificates,
    sync,
    log,
  });
  // Should this fail, the other nodes notice the silence.
  onClose(() => relays.retire().catch(() => {}));
  onClose(relay.close);
  coordinator.onChange = relay.refresh;
  return { coordinator, turn: relay.adopt };
}

export const relayKeysIn = async ({ config, keys, folder }: Domain) =>
  config.cluster ? relayKeysOf(keys, config.cluster.node) : keysIn(folder);

async function keysIn(folder: string): Promise<z.infer<typeof keysSchema>> {
  const path = join(folder, KEYS_FILE);
  const stored = await readSecrets(path, keysSchema);
  if (stored) return stored;
  const keys = { version: 1 as const, ...generateRelayKey(), turn: randomBytes(32).toString('base64url') };
  await writeSecrets(path, keys);
  return keys;
}

const bindOf = (config: Config, lan: string | undefined): RunnerOptions['bind'] =>
  lan ? [lan, LOOPBACK] : [config.public?.bind ?? LOOPBACK];

async function siteOf(config: Config, lan: string | undefined): Promise<Site> {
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
