/** The relay side of `sotto serve`: the plan of its relays, the exits that it shares, and its own relay. */
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import type { RenewingCertificate } from '../base/certificates/renewing-certificate.ts';
import type { Defer } from '../base/closers.ts';
import type { SocketHandler } from '../base/network/sockets.ts';
import { readSecrets, writeSecrets } from '../base/secret-files.ts';
import type { Domain } from '../home/domain.ts';
import type { Assignment } from '../home/relay-plan/model.ts';
import { generateRelayKey, isRelayAvailable } from './addon/relay.ts';
import { RelayCoordinator } from './coordinator.ts';
import { relayKeysOf } from './node-keys.ts';
import { runRelay } from './runner.ts';
import { followShares, type ShareParts } from './shares.ts';
import { bindOf, siteOf } from './site.ts';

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
