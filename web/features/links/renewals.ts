/** How links and lines follow when an account's keys are renewed. A pin is printed, so only the sealing keys can change. */
import type { Address } from '../../../shared/base/address.ts';
import { countedUp } from '../../../shared/base/counting.ts';
import { createAccountKeys, sameKeys } from '../../../shared/call-keys/account-keys.ts';
import type { Holder } from '../../../shared/call-keys/certificate.ts';
import { signSuccession, succeeds } from '../../../shared/call-keys/succession.ts';
import type { StoredLine, StoredLink } from '../../../shared/links/api.ts';
import { openCard, sealCard } from '../../../shared/links/card.ts';
import { founderOf, type Line, openLine } from '../../../shared/links/line.ts';
import { type Roster, withNewKey } from '../../../shared/links/roster.ts';
import { allKeysOf, type VaultContents } from '../../../shared/vault/vault.ts';
import { ownLinks } from './sections.ts';

/** Until an owner has been online, the grant is for one of the account's earlier keys. */
export async function openOwnLine(
  stored: StoredLine,
  user: string,
  vault: VaultContents,
): Promise<Line | undefined> {
  for (const keys of allKeysOf(vault)) {
    const line = await openLine(stored, { user, keys }).catch(() => undefined);
    if (line) return line;
  }
  return undefined;
}

export async function renewOwnLinks(vault: VaultContents): Promise<void> {
  for (const link of ownLinks.of(vault)) {
    const fresh = await createAccountKeys();
    for (const half of ['public', 'private'] as const) link.keys[half].sealing = fresh[half].sealing;
    link.renewals = countedUp(link.renewals);
  }
}

/** By alias, the cards that must replace those which name another key than the vault has. */
export async function cardsDue(vault: VaultContents, stored: StoredLink[]): Promise<[string, string][]> {
  const due: [string, string][] = [];
  for (const { alias, keys, renewals } of ownLinks.of(vault)) {
    const box = stored.find((link) => link.alias === alias)?.card;
    if (!box) continue;
    const card = await openCard(box, keys.public.signing).catch(() => undefined);
    if (card?.sealing !== keys.public.sealing)
      due.push([alias, await sealCard(keys, card?.greeting ?? '', renewals)]);
  }
  return due;
}

/**
 * The members whose new keys the roster's own vouch for. An owner knows theirs from the vault. It gives nothing if
 * the roster can stay as it is.
 */
export async function renewedMembers(
  { roster }: Line,
  stored: StoredLine,
  self: Address,
  vault: VaultContents,
) {
  const holders: Required<Omit<Holder, 'succession'>>[] = [];
  for (const { user, keys: replaces } of roster.members) {
    const address = { ...self, user };
    const said = stored.renewed.find((one) => one.user === user);
    if (user === self.user) {
      if (!sameKeys(replaces, vault.keys.public))
        holders.push({ address, keys: vault.keys.public, replaces });
    } else if (said && (await succeeds(replaces, { ...said, address }))) {
      holders.push({ address, keys: said.keys, replaces });
    }
  }
  return holders.length > 0 || hasEarlierFounder(roster, vault) ? holders : undefined;
}

/** Only the founder can sign for the line under their new keys, even if another owner has put those on the roster. */
const hasEarlierFounder = ({ founder }: Roster, { earlierKeys = [] }: VaultContents): boolean =>
  earlierKeys.some((keys) => sameKeys(keys.public, founder.keys));

/** Whoever has the members' earlier keys is shut out, like a member who is removed. */
export async function withRenewed(
  { roster, pin }: Line,
  renewed: Holder[],
  self: Address,
  vault: VaultContents,
): Promise<Roster> {
  const members = roster.members.map((member) => ({
    ...member,
    keys: renewed.find(({ address }) => address.user === member.user)?.keys ?? member.keys,
  }));
  let { founder } = roster;
  if (hasEarlierFounder(roster, vault)) {
    const succession = await signSuccession(vault.earlierKeys ?? [], {
      address: self,
      keys: vault.keys.public,
    });
    founder = { ...(await founderOf({ user: self.user, keys: vault.keys }, pin)), succession };
  }
  return withNewKey({ ...roster, members, founder, joinSecret: undefined });
}
