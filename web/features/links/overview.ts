/** Holds what the home says of a person's links and lines against their vault, which it cannot change. */
import { type Address, formatAddress } from '../../../shared/base/address.ts';
import { type AccountKeys, sameKeys } from '../../../shared/call-keys/account-keys.ts';
import type { Holder } from '../../../shared/call-keys/certificate.ts';
import { succeeds } from '../../../shared/call-keys/succession.ts';
import type { Holdings, StoredLine, StoredLink } from '../../../shared/links/api.ts';
import { type Newcomer, openJoinRequest } from '../../../shared/links/join-code.ts';
import { keysOf, type Line } from '../../../shared/links/line.ts';
import type { Link } from '../../../shared/links/link.ts';
import type { Member } from '../../../shared/links/roster.ts';
import type { VaultContents } from '../../../shared/vault/vault.ts';
import type { Trust } from '../../phone/keys/contacts.ts';
import { contactOf, trustIn } from '../../phone/keys/contacts.ts';
import { openOwnLine, renewedMembers } from './renewals.ts';
import { joinedLines, ONLY_ASKED, ownLinks } from './sections.ts';

export interface LinkView extends Link {
  label: string;
  /** Only an owner's have the private signing key. */
  keys: AccountKeys;
  /** Missing once the home no longer honours it. */
  stored?: StoredLink;
}

export interface LineView {
  line: Line;
  stored: StoredLine;
  /** Both the vault and the home say so. Until then it is an invitation. */
  joined: boolean;
  /** The roster is older than one that this account has seen, and may name people who were removed. */
  stale: boolean;
  /** For an owner, while the line's keys are due for renewal: the members who have new keys. */
  renewed?: Holder[] | undefined;
  founder: Trust;
  links: LinkView[];
  /** For an owner: who has asked to join. `hasOtherKeys` says that this owner knows them by other keys. */
  newcomers: (Newcomer & { hasOtherKeys: boolean })[];
}

export interface Overview {
  links: LinkView[];
  lines: LineView[];
  /** The ids of joined lines that do not open. An invitation that does not is passed over. */
  unreadable: string[];
  /** The ids of the lines that the person has asked to join. */
  asked: string[];
  /** Those that they had asked to join, and that did not take them. */
  refused: string[];
}

export async function overviewOf(self: Address, vault: VaultContents, holdings: Holdings): Promise<Overview> {
  const viewOf = ({ alias, label }: Pick<LinkView, 'alias' | 'label'>, keys: AccountKeys): LinkView => {
    const stored = holdings.links.find((link) => link.alias === alias);
    return { domain: self.domain, alias, pin: keys.public.signing, keys, label, stored };
  };
  const links = ownLinks.of(vault).map((link) => viewOf(link, link.keys));
  const { asked } = holdings;
  const known = [...asked, ...holdings.lines.map(({ id }) => id)];
  const refused = Object.entries(joinedLines.of(vault)).flatMap(([id, seen]) =>
    seen === ONLY_ASKED && !known.includes(id) ? id : [],
  );
  const overview: Overview = { links, lines: [], unreadable: [], asked, refused };
  for (const stored of holdings.lines) {
    const line = await openOwnLine(stored, self.user, vault);
    if (!line) {
      if (stored.standing !== 'invited') overview.unreadable.push(stored.id);
      continue;
    }
    const seen = joinedLines.of(vault)[line.id];
    const joined = seen !== undefined && stored.standing !== 'invited';
    const stale = line.roster.edition < (seen ?? 0);
    overview.lines.push({
      line,
      stored,
      joined,
      stale,
      renewed: joined && line.signing && !stale ? await renewedMembers(line, stored, self, vault) : undefined,
      founder: await trustInFounder(self, vault, line),
      links: line.roster.links.map((link) => viewOf(link, keysOf(line)[0] as AccountKeys)),
      newcomers: await newcomersTo(line, stored, self, vault),
    });
  }
  return overview;
}

/** A request that does not open, or that names someone other than its sender, is passed over. */
async function newcomersTo({ roster }: Line, { requests }: StoredLine, self: Address, vault: VaultContents) {
  const newcomers: LineView['newcomers'] = [];
  for (const { user, request } of requests) {
    const { joinSecret } = roster;
    const asker = joinSecret && (await openJoinRequest(request, joinSecret).catch(() => undefined));
    if (!asker || asker.user !== user || user === self.user) continue;
    const known = [roster.members.find((one) => one.user === user), contactOf(vault, { ...self, user })];
    newcomers.push({ ...asker, hasOtherKeys: known.some((one) => one && !sameKeys(one.keys, asker.keys)) });
  }
  return newcomers;
}

async function trustInFounder(
  self: Address,
  vault: VaultContents,
  { roster: { founder } }: Line,
): Promise<Trust> {
  const own = { keys: vault.keys.public, verified: true };
  const known = founder.user === self.user ? own : contactOf(vault, { ...self, user: founder.user });
  const holder = { ...founder, address: { ...self, user: founder.user } };
  const differs = known && !sameKeys(known.keys, founder.keys) && !(await succeeds(known.keys, holder));
  return differs ? 'unproven' : trustIn(known);
}

/**
 * Whom an owner can invite. A key that the home supplied could be the home's own, so only verified ones
 * count. A member who has verified new keys since can be invited again.
 */
export function candidatesFor(
  { roster }: Line,
  self: Address,
  vault: VaultContents,
): Pick<Member, 'user' | 'keys'>[] {
  return Object.entries(vault.contacts).flatMap(([address, { keys, verified }]) => {
    const [user = ''] = address.split('@');
    const atHome = address === formatAddress({ ...self, user }) && user !== self.user;
    const listed = roster.members.some((member) => member.user === user && sameKeys(member.keys, keys));
    return verified && atHome && !listed ? { user, keys } : [];
  });
}
