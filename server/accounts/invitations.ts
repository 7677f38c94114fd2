import { createHmac, randomBytes } from 'node:crypto';
import { formatAddress } from '../../shared/address.ts';
import type { Invitation } from '../../shared/admin-api.ts';
import { INVITE_PARAMETER } from '../../shared/api.ts';
import { now } from '../clock.ts';
import { sha256 } from '../hashes.ts';
import type { Database } from '../store/schema.ts';

export const INVITATION_SECONDS = 7 * 86_400;

export interface Home {
  domain: string;
  origin: string;
  /** Turns an invitation's seed into its token, so that the database alone opens no account. */
  key: string;
}

const tokenOf = ({ key }: Home, seed: string) =>
  createHmac('sha256', key).update(seed).digest().toString('base64url', 0, 18);

export const invitationOf = (home: Home, user: string, seed: string): Invitation => ({
  address: formatAddress({ user, domain: home.domain }),
  inviteUrl: `${home.origin}/#${INVITE_PARAMETER}=${tokenOf(home, seed)}`,
});

/** For accounts that have no invitation. */
export async function invite(db: Database, home: Home, users: string[]): Promise<Invitation[]> {
  const rows = users.map((user) => {
    const seed = randomBytes(16).toString('base64url');
    return { user, seed, token_hash: sha256(tokenOf(home, seed)), expires: now() + INVITATION_SECONDS };
  });
  await db.insertInto('invitations').values(rows).execute();
  return rows.map(({ user, seed }) => invitationOf(home, user, seed));
}
