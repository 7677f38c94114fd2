/** The relay side of `sotto serve`: its office, its shares, and a relay of its own. */
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import type { Certified } from '../domain/authority.ts';
import { CONFIG_FILE, type Config, hostOf, LOOPBACK } from '../domain/config.ts';
import { OperatorError } from '../errors.ts';
import { resolveHost } from '../federation/address-guard.ts';
import { generateRelayKey, isRelayAvailable } from '../native/relay.ts';
import type { Assignment, Site } from './model.ts';
import { relayKeysOf } from './node-keys.ts';
import { RelayOffice } from './office.ts';
import { type RunnerOptions, runRelay } from './runner.ts';
import { readSecrets, writeSecrets } from './secrets.ts';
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
  certificate: Certified;
  lan: string | undefined;
}

export async function startRelays(
  options: Options,
  onClose: (closer: () => unknown) => void,
): Promise<RelayOffice> {
  const { domain, directory, certificate, lan, log } = options;
  const { config, relays } = domain;
  const keys = config.cluster ? relayKeysOf(domain.keys, config.cluster.node) : await keysIn(domain.folder);
  const office = new RelayOffice(domain, directory, keys.turn);
  onClose(followShares(options));

  if (!config.relay.embedded || !isRelayAvailable()) {
    await relays.embed(undefined);
    if (config.relay.embedded) {
      log.warn(
        'The native addon is not built, so this server runs no relay. Install Rust and run "npm run build".',
      );
    }
    if ((await relays.entries()).length === 0) {
      log.warn('This domain has no relay. Browsers will ask before each call whether to connect directly.');
    }
    return office;
  }

  await relays.embed({ site: await siteOf(config, lan), publicKey: keys.publicKey });
  const sync = (reaches: string[]) => office.sync(relays.embedded, reaches);
  const relay = runRelay({
    key: keys,
    assignment: (await sync([])) as Assignment,
    bind: bindOf(config, lan),
    certificate: { cert: certificate.cert, key: certificate.key },
    sync,
    log,
  });
  // Should this fail, the other nodes notice the silence.
  onClose(() => relays.retire().catch(() => {}));
  onClose(relay.close);
  office.onChange = relay.refresh;
  return office;
}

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
  const name = lan ?? hostOf(config);
  const address = relay.address ?? (await resolveHost(name, true));
  if (!address) {
    throw new OperatorError(
      `${name} does not resolve. Give its IP address as relay.address in ${CONFIG_FILE}.`,
    );
  }
  return {
    address,
    roles: relay.roles,
    ports: { turn: ports.turn, link: ports.link, media: ports.media },
    tls: { name, port: ports.turns },
  };
}
