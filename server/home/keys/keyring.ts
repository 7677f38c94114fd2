/**
 * The keys of a running node. It asks the store before it hands a key out, and when it meets a key id that it
 * does not know. So a node opens whatever another has published, and no rotation waits for a timer or a clock.
 */

import { base64url } from '../../../shared/base/bytes.ts';
import { type HelloSecrets, helloSecretOf } from '../../../shared/call-keys/hello-psk.ts';
import { createReplier, type Replier } from '../../../shared/call-keys/lookup.ts';
import type { Opener } from '../../../shared/sealed-id/open.ts';
import type { DataFolder } from './data-folder.ts';
import { type Generation, Generations } from './generations.ts';
import { createOpener } from './opener.ts';
import type { RotatingKeys } from './rotating-keys.ts';

export type CurrentKeys = RotatingKeys & Pick<Generation, 'number' | 'created'>;

interface Loaded {
  current: CurrentKeys;
  ids: Set<number>;
  ticketKeys: Map<number, Buffer>;
  opener: Awaited<ReturnType<typeof createOpener>>;
  reply: Replier;
  ecies: RotatingKeys['sealing'];
}

export type Keyring = Awaited<ReturnType<typeof openKeyring>>;

export async function openKeyring(folder: DataFolder) {
  const { domain } = folder.config;
  const generations = new Generations(folder);
  let latest: { numbers: string; loading: Promise<Loaded> } | undefined;
  let loaded: Loaded;

  async function load(inUse: Generation[]): Promise<Loaded> {
    const all = await Promise.all(
      inUse.map(async (row) => ({
        ...(await generations.keysOf(row)),
        number: row.number,
        created: row.created,
      })),
    );
    const sealing = all.flatMap((keys) => keys.sealing);
    return {
      current: all[0] as CurrentKeys,
      ids: new Set([...sealing, ...all.map((keys) => keys.tickets)].map(({ id }) => id)),
      ticketKeys: new Map(all.map(({ tickets }) => [tickets.id, Buffer.from(tickets.key, 'base64url')])),
      opener: await createOpener(domain, sealing),
      reply: await createReplier(domain, sealing),
      ecies: sealing.filter(({ suite }) => suite === 'ecies'),
    };
  }

  /** One small query, unless something has changed. */
  async function refresh(): Promise<Loaded> {
    const inUse = await generations.inUse();
    const numbers = inUse.map(({ number }) => number).join();
    if (latest?.numbers !== numbers) latest = { numbers, loading: load(inUse) };
    loaded = await latest.loading;
    return loaded;
  }

  const { kind } = (await refresh()).opener;
  const open: Opener['open'] = async (envelope, secret) =>
    (loaded.ids.has(envelope.keyId) ? loaded : await refresh()).opener.open(envelope, secret);
  // Lookups are rare, and their key id is the replier's business.
  const replyToLookup: Replier = async (...lookup) => (await refresh()).reply(...lookup);

  return {
    opener: { kind, open },
    replyToLookup,
    /** Never those of a generation that is kept only for call records. */
    async helloSecretsOf(user: string): Promise<HelloSecrets> {
      const secrets: HelloSecrets = {};
      for (const { id, privateKey } of (await refresh()).ecies)
        secrets[id] = base64url(await helloSecretOf(privateKey, user));
      return secrets;
    },
    /** Also forgets the keys whose overlap has ended. */
    current: async (): Promise<CurrentKeys> => (await refresh()).current,
    ticketKey: async (id: number) => loaded.ticketKeys.get(id) ?? (await refresh()).ticketKeys.get(id),
  };
}
