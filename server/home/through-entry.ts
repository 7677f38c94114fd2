import { OperatorError } from '../base/errors.ts';
import { Accounts } from './accounts/accounts.ts';
import type { Domain } from './domain.ts';
import { channelKeysOf } from './keys/channel-keys.ts';

/** The same domain, but its invitations lead through one of its entries. */
export async function invitingThrough(domain: Domain, name: string): Promise<Domain> {
  const { db, config, keys, relays } = domain;
  const origin = (await relays.plan()).members.find((member) => member.name === name)?.entry;
  if (!origin)
    throw new OperatorError('No entry of that name has joined. "sotto relay list" shows the names.');
  const pinned = { domain: config.domain, key: (await channelKeysOf(keys)).publicKey };
  return {
    ...domain,
    accounts: new Accounts(db, { domain: config.domain, origin, pinned, key: keys.masterSecret }),
  };
}
