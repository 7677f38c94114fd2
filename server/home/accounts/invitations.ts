import { createHmac, randomBytes } from 'node:crypto';
import type { Invitation } from '../../../shared/api/admin.ts';
import type { PinnedHome } from '../../../shared/api/entry.ts';
import { formatInvitation, TOKEN_LENGTH } from '../../../shared/api/invitation.ts';
import { formatAddress } from '../../../shared/base/address.ts';
import { ACCOUNT_LIMITS } from '../../../shared/base/limits.ts';
import { now } from '../../base/clock.ts';
import { sha256 } from '../../base/hashes.ts';
import type { Database } from '../../storage/sql/schema.ts';

export interface Home {
  domain: string;
  origin: string;
  /** If `origin` is that of an entry. */
  pinned?: PinnedHome;
  /** Turns an invitation's seed into its token, so that the database alone opens no account. */
  key: string;
}

const tokenOf = ({ key }: Home, seed: string) =>
  createHmac('sha256', key).update(seed).digest().toString('base64url', 0, 18);

/** Mail and chat programs take a final `-` or `_` for punctuation, and leave it out of the link. */
const CUT_OFF = ['-', '_'];
const MAX_CUT_OFF = 4;

function newSeed(home: Home): string {
  const seed = randomBytes(16).toString('base64url');
  return CUT_OFF.some((end) => tokenOf(home, seed).endsWith(end)) ? newSeed(home) : seed;
}

/** The stored hashes that a token may stand for. A stored invitation can end in characters that were cut off. */
export function hashesOf(token: string): string[] {
  const missing = TOKEN_LENGTH - token.length;
  return missing > 0 && missing <= MAX_CUT_OFF
    ? CUT_OFF.flatMap((end) => hashesOf(token + end))
    : [sha256(token)];
}

export const invitationOf = (home: Home, user: string, seed: string): Invitation => ({
  address: formatAddress({ user, domain: home.domain }),
  inviteUrl: formatInvitation(home.origin, tokenOf(home, seed), home.pinned),
});

/** For accounts that have no invitation. */
export async function invite(db: Database, home: Home, users: string[]): Promise<Invitation[]> {
  const rows = users.map((user) => {
    const seed = newSeed(home);
    return {
      user,
      seed,
      token_hash: sha256(tokenOf(home, seed)),
      expires: now() + ACCOUNT_LIMITS.invitationSeconds,
    };
  });
  await db.insertInto('invitations').values(rows).execute();
  return rows.map(({ user, seed }) => invitationOf(home, user, seed));
}
